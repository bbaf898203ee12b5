// The report's timed samples, and their sums over a range of time.
import {fraction} from './report.js';

export const MICROSECONDS = 1e6;
const VLQ_DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const VLQ_VALUES = Uint8Array.from({length: 128},
  (_, code) => VLQ_DIGITS.indexOf(String.fromCharCode(code)));

/**
 * Five bits a character, least significant first, with a sixth that says that more follow.
 * @param {string} text
 */
function decodeColumn(text) {
  const numbers = new Float64Array(text.length);
  let count = 0;
  for (let at = 0, scale = 1; at < text.length; at++) {
    const digit = VLQ_VALUES[text.charCodeAt(at)];
    numbers[count] += scale * (digit & 31);
    scale = digit & 32 ? 32 * scale : 1;
    count += digit & 32 ? 0 : 1;
  }
  return numbers.slice(0, count);
}

/** @param {string} text */
function decodeIndexes(text) {
  return new Int32Array(decodeColumn(text));
}

/**
 * Each sample has a thread and a point: a stack, with what the thread was doing there. The stacks,
 * and then the points, are the nodes of a forest, and a link says which nodes count for which rows
 * of one table.
 */
export class TimedSamples {
  /** @param {TimedJson} json @param {number} events */
  constructor(json, events) {
    const {entries, weights, points} = json;
    this.json = json;
    this.events = events;
    /** By node: its parent plus one, or 0. */
    this.parent = decodeIndexes(json.stacks.parent + points.parent);
    this.activity = decodeIndexes(points.activity);
    this.use = decodeIndexes(points.use);
    this.firstPoint = this.parent.length - this.activity.length;
    this.spotFunction = decodeIndexes(json.spots.function);

    // By sample, with times in microseconds. Those of thread t end at threadEnd[t].
    this.start = decodeColumn(entries.gap);
    this.span = decodeColumn(entries.span);
    this.point = decodeIndexes(entries.point);
    const weight = decodeColumn(entries.weight);
    const spread = (/** @type {Float64Array} */ values) => weight.map((each) => values[each]);
    this.event = new Int32Array(spread(decodeColumn(weights.event)));
    this.samples = spread(decodeColumn(weights.samples));
    this.amount = spread(decodeColumn(weights.amount));
    let end = 0;
    this.threadEnd = json.threads.map(({count}) => {
      for (let at = end + 1; at < end + count; at++) {
        this.start[at] += this.start[at - 1];
      }
      return end += count;
    });

    this.links = new Map(json.links.map((link) => [link.table, link]));
    /** @type {Map<string, {nodes: Int32Array, rows: Int32Array, rowCount: number}>} */
    this.decoded = new Map();
  }

  /** @param {string} table One that has no link has no pairs. */
  pairs(table) {
    let pairs = this.decoded.get(table);
    if (!pairs) {
      const {gap = '', row = ''} = this.links.get(table) || {};
      const [nodes, rows] = [gap, row].map(decodeIndexes);
      for (let at = 1; at < nodes.length; at++) {
        nodes[at] += nodes[at - 1];
      }
      pairs = {nodes, rows, rowCount: rows.reduce((most, each) => Math.max(most, each + 1), 0)};
      this.decoded.set(table, pairs);
    }
    return pairs;
  }

  /**
   * Each point's row in a table of self weights, or -1.
   * @param {string} table @param {(point: number) => unknown} isWanted
   */
  rowsOfPoints(table, isWanted = () => true) {
    const {nodes, rows} = this.pairs(table);
    const found = new Int32Array(this.activity.length).fill(-1);
    nodes.forEach((node, at) => {
      if (isWanted(node - this.firstPoint)) {
        found[node - this.firstPoint] = rows[at];
      }
    });
    return found;
  }

  /**
   * How many of a sample's samples come before a time. It is timed_sample_part's rule.
   * @param {number} at @param {number} time
   */
  samplesBefore(at, time) {
    const passed = time - this.start[at];
    return passed <= 0 ? 0 : passed >= this.span[at] ? this.samples[at] :
      Math.floor(this.samples[at] * (passed / this.span[at]) + 0.5);
  }

  /** @param {number} at @param {number} samples Some of that sample's. */
  amountOfPart(at, samples) {
    return Math.floor(this.amount[at] * fraction(samples, this.samples[at]) + 0.5);
  }
}

/** @type {WeakMap<TimedJson, TimedSamples>} */
const DECODED_SAMPLES = new WeakMap();

/** @param {TimedReport} whole */
export function timedSamplesOf({timeline, events}) {
  const json = timeline && timeline.timed;
  if (json && !DECODED_SAMPLES.has(json)) {
    DECODED_SAMPLES.set(json, new TimedSamples(json, events.length));
  }
  return json && DECODED_SAMPLES.get(json) || null;
}

/** Weights by row: for each, the samples of every event and then the amounts. */
export class RowSums {
  /** @param {number} rows @param {number} events */
  constructor(rows, events) {
    this.rows = rows;
    this.events = events;
    this.values = new Float64Array(2 * rows * events);
  }

  /** @param {number} row @param {RowSums} source @param {number} sourceRow */
  add(row, source, sourceRow) {
    const size = 2 * this.events;
    for (let part = 0; part < size && sourceRow < source.rows; part++) {
      this.values[row * size + part] += source.values[sourceRow * size + part];
    }
  }

  /** @param {number} row @param {number} event */
  samples(row, event) {
    return row < this.rows ? this.values[2 * row * this.events + event] : 0;
  }

  /** @param {number} row @param {number} event */
  amount(row, event) {
    return this.samples(row, this.events + event);
  }

  /** @param {number} row */
  has(row) {
    for (let event = 0; event < this.events; event++) {
      if (this.samples(row, event) > 0) {
        return true;
      }
    }
    return false;
  }

  /** @param {number} row @returns {Weighed} */
  of(row) {
    /** @type {Weighed} */
    const weights = {samples: [], amount: []};
    for (let event = 0; event < this.events; event++) {
      weights.samples.push(this.samples(row, event));
      weights.amount.push(this.amount(row, event));
    }
    return weights;
  }

  /** @param {Set<number>} leftOut */
  total(leftOut = new Set()) {
    const sum = new RowSums(1, this.events);
    for (let row = 0; row < this.rows; row++) {
      if (!leftOut.has(row)) {
        sum.add(0, this, row);
      }
    }
    return sum.of(0);
  }
}

/** The weights that fall in one range. */
export class RangeWeights {
  /** @param {TimedSamples} timed @param {number} from @param {number} to In microseconds. */
  constructor(timed, from, to) {
    const {events, firstPoint, parent} = timed;
    this.timed = timed;
    this.samples = new Float64Array(timed.start.length);
    this.amount = new Float64Array(timed.start.length);
    /** With all that is below them. */
    this.nodes = new RowSums(parent.length, events);
    for (let at = 0; at < timed.start.length; at++) {
      const before = timed.samplesBefore(at, from);
      const until = timed.samplesBefore(at, to);
      if (until > before) {
        const place = 2 * events * (firstPoint + timed.point[at]) + timed.event[at];
        this.samples[at] = until - before;
        this.amount[at] = timed.amountOfPart(at, until) - timed.amountOfPart(at, before);
        this.nodes.values[place] += this.samples[at];
        this.nodes.values[place + events] += this.amount[at];
      }
    }
    for (let node = parent.length - 1; node >= 0; node--) {
      if (parent[node] > 0) {
        this.nodes.add(parent[node] - 1, this.nodes, node);
      }
    }
  }

  /** @param {string} table */
  sums(table) {
    const {nodes, rows, rowCount} = this.timed.pairs(table);
    const sums = new RowSums(rowCount, this.timed.events);
    for (let at = 0; at < nodes.length; at++) {
      sums.add(rows[at], this.nodes, nodes[at]);
    }
    return sums;
  }

  /**
   * Visits one thread's samples of an event.
   * @param {number} thread @param {number} event
   * @param {(point: number, amount: number, samples: number) => void} visit
   */
  walk(thread, event, visit) {
    const {timed} = this;
    for (let at = thread ? timed.threadEnd[thread - 1] : 0; at < timed.threadEnd[thread]; at++) {
      if (this.samples[at] > 0 && timed.event[at] === event) {
        visit(timed.point[at], this.amount[at], this.samples[at]);
      }
    }
  }

  /**
   * How each row's amount spreads over the groups.
   * @param {Int32Array} rowOfPoint @param {number} event
   */
  dispersions(rowOfPoint, event) {
    const {threads} = this.timed.json;
    /** @type {Map<number, Dispersion>} */
    const rows = new Map();
    /** @type {Map<number, number>} Of one group. Its threads are side by side. */
    const amounts = new Map();
    const add = (/** @type {number} */ point, /** @type {number} */ amount) =>
      rowOfPoint[point] >= 0 &&
        amounts.set(rowOfPoint[point], (amounts.get(rowOfPoint[point]) || 0) + amount);
    threads.forEach(({group}, thread) => {
      this.walk(thread, event, add);
      if (thread + 1 < threads.length && threads[thread + 1].group === group) {
        return;
      }
      amounts.forEach((amount, row) => {
        const spread = rows.get(row) || {seen: 0, min: amount, max: -1, maxGroup: 0, total: 0};
        spread.maxGroup = amount > spread.max ? group : spread.maxGroup;
        spread.max = Math.max(spread.max, amount);
        spread.min = Math.min(spread.min, amount);
        spread.total += amount;
        if (spread.seen++ === 0) {
          rows.set(row, spread);
        }
      });
      amounts.clear();
    });
    return rows;
  }
}
