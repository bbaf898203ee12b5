// The chosen event, and how to read its amounts. A view is a function of this and of the address.
import {formatByteSize, formatCount, formatSeconds, fraction, report} from './report.js';

export class ReportSelection {
  /** @param {number} event */
  constructor(event) {
    this.event = event;
    this.comparison = (report.comparisons || []).find((each) => each.event === event);
    const {unit = '', wall_clock: isWall = false, amount = 0} = (report.events || [])[event] || {};
    this.total = amount;
    /** What the event's amounts are, for a heading. */
    this.amountTitle = unit === 'events' ? 'Events' : unit === 'bytes' ? 'Bytes' :
      isWall ? 'Thread time' : 'CPU time';
    // These are passed around, so they are bound.
    this.amountOf = (/** @type {Weights} */ {amount: amounts}) => amounts ? amounts[event] : 0;
    this.samplesOf = (/** @type {Weights} */ {samples}) => samples ? samples[event] : 0;
    this.shareOf = (/** @type {number} */ part) => fraction(part, amount);
    this.formatAmount = (/** @type {number} */ part) =>
      unit === 'nanoseconds' ? formatSeconds(part / 1e9) :
        unit === 'bytes' ? formatByteSize(part) : formatCount(part);
  }

  /** Without --by, only the first event has a balance. */
  get balance() {
    return report.balances.find(({event}) => event === this.event) || report.balances[0];
  }
}
