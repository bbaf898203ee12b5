// The selection: all that the user has chosen. A view is a function of the report and of this.
import {formatCount, formatSeconds, fraction, report} from './report.js';

export class ReportSelection {
  /** @param {number} event @param {string} view @param {string} argument As in "#view/argument". */
  constructor(event, view = '', argument = '') {
    this.event = event;
    this.view = view;
    this.argument = argument;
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
      unit === 'nanoseconds' ? formatSeconds(part / 1e9) : formatCount(part);
  }

  /** @param {number} event */
  withEvent(event) {
    return new ReportSelection(event, this.view, this.argument);
  }

  /** Without --by, only the first event has a balance. */
  get balance() {
    return report.balances.find(({event}) => event === this.event) || report.balances[0];
  }
}
