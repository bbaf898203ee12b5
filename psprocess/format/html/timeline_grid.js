// Sorts the timed samples into the cells of a chart: by lane, by time and by colour.
import {activityTone} from './activity.js';
import {pageData} from './report.js';
import {MICROSECONDS} from './timed.js';

/** The ranks' threads have a lane each if there are no more. */
const THREAD_LANES = 16;
const COLOURED_FUNCTIONS = 7;
const LEAST_BIN_PIXELS = 2;
/** Where a sample stands for its neighbours, a cell should hold about this many. */
const THINNED_CELL_SAMPLES = 6;
/** The scale is that of the cell at this place among the others, so that chance sets no scale. */
const SCALE_QUANTILE = 0.98;

/**
 * Helper threads are left out, unless there are no others.
 * @param {Timed} timed
 * @param {'all' | 'named' | 'rest'} part The rest is one lane, of the groups that are not apart.
 * @returns {Lanes}
 */
export function chooseLanes({json: {threads, groups, by}}, part) {
  const hasWorkers = threads.some(({role}) => role !== 'helper');
  const shown = threads.filter(({role, group}) => (role !== 'helper' || !hasWorkers) &&
    (part === 'all' || (part === 'rest') === Boolean(groups[group].rest)));
  const shownGroups = new Set(shown.map(({group}) => group));
  const byThread = by === 'rank' && shown.length <= THREAD_LANES &&
    shown.length > shownGroups.size && shown.every(({run}) => run === shown[0].run);
  const laneOfGroup = new Map([...shownGroups].map((group, lane) => [group, lane]));
  const laneOf = new Map(shown.map((thread, place) =>
    [thread, byThread ? place : Number(laneOfGroup.get(thread.group))]));
  const labels = byThread ? shown.map(({label}) => label) :
    [...shownGroups].map((group) => groups[group].label);
  const isOneProcess = shown.every(({process}) => process === shown[0].process);
  return {
    noun: byThread ? 'thread' : by,
    labels: labels.map((label) => isOneProcess ? label.replace(/^.*? (?=thread \d)/, '') : label),
    ofThread: Int32Array.from(threads, (thread) => laneOf.has(thread) ?
      Number(laneOf.get(thread)) : -1),
  };
}

/**
 * The amount of an event at each point, in the lanes' threads.
 * @param {Timed} timed @param {Lanes} lanes @param {number} event
 */
function amountsOfPoints(timed, lanes, event) {
  const amounts = new Float64Array(timed.activity.length);
  timed.threadEnd.forEach((end, thread) => {
    for (let at = end - timed.json.threads[thread].count; at < end; at++) {
      if (timed.event[at] === event && lanes.ofThread[thread] >= 0) {
        amounts[timed.point[at]] += timed.amount[at];
      }
    }
  });
  return amounts;
}

/** @param {Timed} timed @param {Lanes} lanes @param {number} event @returns {Colouring} */
export function colourByActivity(timed, lanes, event) {
  const labels = timed.json.activities;
  const isUsed = labels.map(() => false);
  amountsOfPoints(timed, lanes, event).forEach((amount, point) => {
    isUsed[timed.activity[point]] = isUsed[timed.activity[point]] || amount > 0;
  });
  return {labels, isUsed, tones: labels.map(activityTone),
    ofPoint: new Uint8Array(timed.activity)};
}

/**
 * By the program's own function, so that a library's time goes to its caller.
 * @param {Timed} timed @param {Lanes} lanes @param {number} event @param {Routine[]} functions
 * @returns {Colouring}
 */
export function colourByFunction(timed, lanes, event, functions) {
  const owners = timed.rowsOfPoints('spot').map((spot) => timed.spotFunction[spot]);
  const sums = new Float64Array(functions.length);
  amountsOfPoints(timed, lanes, event).forEach((amount, point) => sums[owners[point]] += amount);
  const sampled = [...sums.keys()].filter((place) => sums[place] > 0)
    .sort((a, b) => sums[b] - sums[a] || a - b);
  const leaders = sampled.filter((place) => place !== pageData.other_function)
    .slice(0, COLOURED_FUNCTIONS);
  return {
    labels: [...leaders.map((place) => functions[place].short_name || functions[place].label),
      'other functions'],
    tones: [...leaders.map((_, place) => `function-${place}`), 'function-other'],
    isUsed: [...leaders.map(() => true), sampled.length > leaders.length],
    ofPoint: Uint8Array.from(owners, (owner) =>
      leaders.includes(owner) ? leaders.indexOf(owner) : leaders.length),
  };
}

/** @param {number[]} values @param {number} place From 0 to 1. */
function quantileOf(values, place) {
  return Float64Array.from(values).sort()[Math.round(place * (values.length - 1))] || 0;
}

/**
 * A row holds one lane or several. A cell's values are means over those and over the runs: of a
 * clock, the threads that were sampled; of any other event, its amount a microsecond.
 */
export class TimeGrid {
  /**
   * @param {Timed} timed @param {Lanes} lanes @param {Colouring} colouring
   * @param {{event: number, isClock: boolean, isBytes: boolean, isThinned: boolean, runs: number,
   *     shown: TimeRange, width: number}} chart
   * @param {number} rows @param {boolean} addsLanes A row has their sum, and not their mean.
   */
  constructor(timed, lanes, colouring, chart, rows, addsLanes) {
    const {shown, isClock} = chart;
    this.rows = rows;
    this.laneCount = lanes.labels.length;
    this.colouring = colouring;
    this.from = shown.from * MICROSECONDS;
    const length = (shown.to - shown.from) * MICROSECONDS;
    const sampleTime =
      chart.isThinned && isClock ? TimeGrid.sampleTime(timed, lanes, chart.event) : 0;
    this.bins = Math.max(1, Math.floor(Math.min(chart.width / LEAST_BIN_PIXELS,
      length / (THINNED_CELL_SAMPLES * sampleTime * rows / this.laneCount))));
    this.binTime = length / this.bins;
    this.colours = colouring.labels.length;
    this.values = new Float64Array(rows * this.bins * this.colours);
    timed.threadEnd.forEach((end, thread) => {
      const lane = lanes.ofThread[thread];
      const row = Math.floor(lane * rows / this.laneCount);
      const share = 1 / (chart.runs * this.binTime * (isClock ? 1000 : 1) *
        (addsLanes ? 1 : this.firstLane(row + 1) - this.firstLane(row)));
      const {count, merged = 1} = timed.json.threads[thread];
      for (let at = end - count; lane >= 0 && at < end; at++) {
        if (timed.event[at] === chart.event) {
          // A clock's sample stands for the time around it, in all the threads that were merged.
          const time = Math.max(timed.span[at], isClock ? timed.amount[at] / merged / 1000 : 0, 1);
          this.spread(row, colouring.ofPoint[timed.point[at]],
            timed.start[at] - (time - timed.span[at]) / 2, time, share * timed.amount[at]);
        }
      }
    });
    // Thinned samples may add up to more threads than there were.
    const threads = timed.json.threads.reduce((sum, {merged = 1}, thread) =>
      sum + (lanes.ofThread[thread] >= 0 ? merged : 0), 0) / chart.runs;
    this.scale = Math.min(this.chooseScale(isClock),
      isClock ? Math.ceil(addsLanes ? threads : threads / this.laneCount) : Infinity);
  }

  /**
   * The microseconds that a typical sample of a clock stands for.
   * @param {Timed} timed @param {Lanes} lanes @param {number} event
   */
  static sampleTime({amount, event: events, threadEnd, json: {threads}}, lanes, event) {
    const times = [];
    for (let at = 0, thread = 0; at < amount.length; at += Math.ceil(amount.length / 1000)) {
      while (threadEnd[thread] <= at) {
        thread++;
      }
      if (events[at] === event && lanes.ofThread[thread] >= 0) {
        times.push(amount[at] / (threads[thread].merged || 1) / 1000);
      }
    }
    return quantileOf(times, 0.5);
  }

  /** @param {number} row */
  firstLane(row) {
    return Math.ceil(row * this.laneCount / this.rows);
  }

  /**
   * @param {number} row @param {number} colour @param {number} start @param {number} time
   * @param {number} value
   */
  spread(row, colour, start, time, value) {
    const left = (start - this.from) / this.binTime;
    const right = left + time / this.binTime;
    for (let bin = Math.max(0, Math.floor(left)); bin < right && bin < this.bins; bin++) {
      this.values[(row * this.bins + bin) * this.colours + colour] +=
        value * (Math.min(right, bin + 1) - Math.max(left, bin)) / (right - left);
    }
  }

  /** @param {number} row @param {number} bin */
  cell(row, bin) {
    const first = (row * this.bins + bin) * this.colours;
    return this.values.subarray(first, first + this.colours);
  }

  /**
   * What a full cell holds.
   * @param {boolean} isClock
   */
  chooseScale(isClock) {
    const totals = [];
    for (let first = 0; first < this.values.length; first += this.colours) {
      let total = 0;
      for (let colour = 0; colour < this.colours; colour++) {
        total += this.values[first + colour];
      }
      if (total > 0) {
        totals.push(total);
      }
    }
    return !isClock ? quantileOf(totals, this.rows > 1 ? SCALE_QUANTILE : 1) || 1 :
      Math.max(1, Math.ceil(quantileOf(totals, SCALE_QUANTILE) - 0.25));
  }
}
