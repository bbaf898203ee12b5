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

/** @param {Int32Array} rows */
function countRows(rows) {
  let most = -1;
  for (let at = 0; at < rows.length; at++) {
    most = Math.max(most, rows[at]);
  }
  return most + 1;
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
      pairs = {nodes, rows, rowCount: countRows(rows)};
      this.decoded.set(table, pairs);
    }
    return pairs;
  }

  /**
   * Each point's row in a table of self weights, or -1.
   * @param {string} table @param {number} uses A bit for each use that counts.
   */
  rowsOfPoints(table, uses = ~0) {
    const {nodes, rows} = this.pairs(table);
    const found = new Int32Array(this.activity.length).fill(-1);
    for (let at = 0; at < nodes.length; at++) {
      const point = nodes[at] - this.firstPoint;
      found[point] = uses >> this.use[point] & 1 ? rows[at] : -1;
    }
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
    const {values} = this;
    const added = source.values;
    const size = sourceRow < source.rows ? 2 * this.events : 0;
    for (let part = 0; part < size; part++) {
      values[row * size + part] += added[sourceRow * size + part];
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

/** @param {Dispersion} spread @param {number} group @param {number} amount */
function disperse(spread, group, amount) {
  spread.min = spread.seen++ ? Math.min(spread.min, amount) : amount;
  spread.maxGroup = amount > spread.max ? group : spread.maxGroup;
  spread.max = Math.max(spread.max, amount);
  spread.total += amount;
}

/**
 * A copy of an object, in which some members are worked out when they are first read. So a view
 * waits only for the figures that it shows.
 * @template {object} Base
 * @param {Base} base @param {{[Name in keyof Base]?: () => Base[Name]}} members
 * @returns {Base}
 */
export function withLazyMembers(base, members) {
  const copy = {...base};
  for (const [name, compute] of Object.entries(members)) {
    const settle = (/** @type {unknown} */ value) => {
      Object.defineProperty(copy, name, {value, writable: true});
      return value;
    };
    Object.defineProperty(copy, name, {enumerable: true, configurable: true, set: settle,
      get: () => settle(/** @type {() => unknown} */ (compute)())});
  }
  return copy;
}

/** The weights that fall in one range. */
export class RangeWeights {
  /** @param {TimedSamples} timed @param {number} from @param {number} to In microseconds. */
  constructor(timed, from, to) {
    const {events, firstPoint, parent} = timed;
    this.timed = timed;
    const samples = this.samples = new Float64Array(timed.start.length);
    const amount = this.amount = new Float64Array(timed.start.length);
    /** With all that is below them. */
    this.nodes = new RowSums(parent.length, events);
    const {values} = this.nodes;
    for (let at = 0; at < samples.length; at++) {
      const before = timed.samplesBefore(at, from);
      const until = timed.samplesBefore(at, to);
      if (until > before) {
        const place = 2 * events * (firstPoint + timed.point[at]) + timed.event[at];
        values[place] += samples[at] = until - before;
        values[place + events] += amount[at] =
          timed.amountOfPart(at, until) - timed.amountOfPart(at, before);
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
   * For each thread in turn, a row for each use.
   * @param {number} useCount
   */
  sumsByUse(useCount) {
    const {threadEnd, use, point, event, events} = this.timed;
    const sums = new RowSums(threadEnd.length * useCount, events);
    for (let thread = 0, at = 0; thread < threadEnd.length; thread++) {
      for (; at < threadEnd[thread]; at++) {
        const place = 2 * events * (thread * useCount + use[point[at]]) + event[at];
        sums.values[place] += this.samples[at];
        sums.values[place + events] += this.amount[at];
      }
    }
    return sums;
  }

  /**
   * Visits one thread's samples of an event.
   * @param {number} thread @param {number} event
   * @param {(point: number, amount: number) => void} visit
   */
  walk(thread, event, visit) {
    const {timed} = this;
    for (let at = thread ? timed.threadEnd[thread - 1] : 0; at < timed.threadEnd[thread]; at++) {
      if (this.samples[at] > 0 && timed.event[at] === event) {
        visit(timed.point[at], this.amount[at]);
      }
    }
  }

  /**
   * How each row's amount spreads over the groups.
   * @param {Int32Array} rowOfPoint @param {number} event
   */
  dispersions(rowOfPoint, event) {
    const {json: {threads}, threadEnd, point, event: events} = this.timed;
    const count = countRows(rowOfPoint);
    /** @type {Dispersion[]} */
    const rows = Array.from({length: count},
      () => ({seen: 0, min: 0, max: 0, maxGroup: 0, total: 0}));
    // Of one group. Its threads are side by side.
    const amounts = new Float64Array(count);
    const touched = [];
    for (let thread = 0, at = 0; thread < threads.length; thread++) {
      for (; at < threadEnd[thread]; at++) {
        const row = this.amount[at] > 0 && events[at] === event ? rowOfPoint[point[at]] : -1;
        if (row >= 0 && (amounts[row] += this.amount[at]) === this.amount[at]) {
          touched.push(row);
        }
      }
      const {group} = threads[thread];
      if (thread + 1 === threads.length || threads[thread + 1].group !== group) {
        for (const row of touched.splice(0)) {
          disperse(rows[row], group, amounts[row]);
          amounts[row] = 0;
        }
      }
    }
    return rows;
  }
}
