// One event's call tree, with the base's beside it in a comparison, as a flame graph's frames.
import {fraction, pageData, report} from './report.js';

/**
 * The functions that frames stand for. They begin with report.functions, so that a name below
 * their count is also a function.
 * @param {Comparison | undefined} comparison
 */
export function frameNames(comparison) {
  const base = comparison && report.base;
  const routines = base ? [...report.functions, ...base.functions] : report.functions;
  const paired = base && pageData.frame_keys;
  /** What frames merge by. In a comparison, these are the labels of the table of changes. */
  const keys = paired ? [...paired.new, ...paired.base] : routines.map(({label}) => label);
  return {routines, keys};
}

/** Callers cannot be compared where only one side has them. */
export function lacksCallersOnOneSide() {
  return Boolean(report.base && report.base.has_stacks !== report.has_stacks);
}

export class Forest {
  /**
   * Node 0 is a root above both trees. Amounts in a comparison are for one run.
   * @param {Selected} selection @param {Shape} [shape]
   */
  constructor({event, comparison}, shape) {
    const base = comparison && report.base;
    /** The first of the base's nodes. */
    this.baseStart = 1 + report.tree.parent.length;
    const count = this.baseStart + (base ? base.tree.parent.length : 0);
    const {routines, keys} = frameNames(comparison);
    this.routines = routines;
    this.keys = keys;
    this.parent = new Int32Array(count);
    this.name = new Int32Array(count).fill(-1);
    this.inlined = new Uint8Array(count);
    this.self = new Float64Array(count);
    this.add(report.tree, 1, 0, event, comparison ? comparison.runs : 1);
    if (comparison && base) {
      this.add(base.tree, this.baseStart, report.functions.length, comparison.base_event,
        comparison.base_runs);
    }
    if (lacksCallersOnOneSide() && shape) {
      this.parent = this.parent.map((parent, node) => this.inlined[node] ? parent : 0);
    }
    /** For each node, the function whose row in the tables has its samples. */
    this.row = this.name.slice();
    for (let node = 1; node < count && !pageData.counts_inlined; node++) {
      this.row[node] = this.inlined[node] ? this.row[this.parent[node]] : this.name[node];
    }
    this.verdicts = new Map((pageData.frame_changes || [])
      .filter((change) => change.event === event).map((change) => [change.name, change]));
    /** Of self, what is in rows that really grew, and really fell. The base's is negative. */
    this.realSelf = comparison ? [1, -1].map((direction) => this.realPart(direction)) : [];
    if (shape) {
      this.reshape(shape);
    }
    this.total = this.self.slice();
    this.realTotal = this.realSelf.map((amounts) => amounts.slice());
    this.firstChild = new Int32Array(count);
    this.nextSibling = new Int32Array(count);
    for (const totals of [this.total, ...this.realTotal]) {
      for (let node = count - 1; node > 0; node--) {
        totals[this.parent[node]] += totals[node];
      }
    }
    for (let node = count - 1; node > 0; node--) {
      const parent = this.parent[node];
      this.nextSibling[node] = this.firstChild[parent];
      this.firstChild[parent] = node;
    }
  }

  /**
   * @param {Tree} tree @param {number} start @param {number} firstName
   * @param {number} event @param {number} runs
   */
  add(tree, start, firstName, event, runs) {
    const {parent: parents, function: functions, amount: {[event]: amounts}} = tree;
    this.inlined.set(tree.inlined, start);
    for (let place = 0; place < parents.length; place++) {
      const parent = parents[place];
      this.parent[start + place] = parent === null ? 0 : start + parent;
      this.name[start + place] = firstName + functions[place];
      this.self[start + place] = amounts[place] / runs;
    }
  }

  /** @param {number} direction */
  realPart(direction) {
    return this.self.map((amount, node) => {
      const verdict = amount && this.verdicts.get(this.keys[this.row[node]]);
      return !verdict || verdict.self !== direction ? 0 : node < this.baseStart ? amount : -amount;
    });
  }

  /**
   * The node that takes over a node's samples and callees: itself, or one on its way to the root.
   * @param {number} node Its parent is settled. @param {Shape} shape
   */
  heir(node, {hidden, collapses}) {
    const parent = this.parent[node];
    const key = this.keys[this.name[node]];
    const routine = this.routines[this.name[node]];
    const caller = parent ? this.routines[this.name[parent]] : undefined;
    if (hidden.has(key) || (parent === 0 && routine.starts_threads) || (collapses.libraries &&
        caller && caller.library && routine.library && caller.module === routine.module)) {
      return parent;
    }
    for (let above = parent; collapses.recursion && above; above = this.parent[above]) {
      if (this.keys[this.name[above]] === key) {
        return above;
      }
    }
    return node;
  }

  /**
   * A node that is taken out keeps its place, with no amount.
   * @param {Shape} shape
   */
  reshape(shape) {
    const heirs = new Int32Array(this.name.length);
    const isKept = new Uint8Array(this.name.length).fill(Number(shape.focused.size === 0));
    const moved = [this.self, ...this.realSelf];
    for (let node = 1; node < heirs.length; node++) {
      const isFocus = shape.focused.has(this.keys[this.name[node]]);
      isKept[node] = Number(isKept[this.parent[node]] || isFocus);
      this.parent[node] = heirs[this.parent[node]];
      heirs[node] = !isKept[node] ? 0 :
        isFocus && !this.parent[node] ? node : this.heir(node, shape);
      for (const amounts of moved) {
        const amount = isKept[node] * amounts[node];
        amounts[node] = 0;
        amounts[heirs[node] || node] += amount;
      }
    }
  }

  /** @param {number} name @param {?Frame} parent @returns {Frame} */
  static frame(name, parent) {
    return {name, inlined: name >= 0, amount: 0, base: 0, real: [0, 0], parent,
      depth: parent ? parent.depth + 1 : 0, nodes: [], leaves: []};
  }

  /** The frame that holds all. Inverted, its children are the functions that were running. */
  root(inverted = false) {
    const root = Forest.frame(-1, null);
    root.nodes = [0];
    root.children = inverted ? this.gather(root, (visit) =>
      this.self.forEach((amount, node) => visit(node, amount, node))) : this.children(root);
    for (const child of root.children) {
      root.amount += child.amount;
      root.base += child.base;
    }
    return root;
  }

  /**
   * Sorts the nodes that walk visits into frames by their names.
   * @param {Frame} parent
   * @param {(visit: (node: number, amount: number, leaf?: number) => void) => void} walk
   */
  gather(parent, walk) {
    /** @type {Map<string, Frame>} */
    const frames = new Map();
    walk((node, amount, leaf) => {
      if (node === 0 || amount === 0) {
        return;
      }
      const name = this.name[node];
      const frame = frames.get(this.keys[name]) || Forest.frame(name, parent);
      frames.set(this.keys[name], frame);
      frame[node < this.baseStart ? 'amount' : 'base'] += amount;
      (leaf ? this.realSelf : this.realTotal).forEach((amounts, part) => {
        frame.real[part] += amounts[leaf || node];
      });
      frame.inlined = frame.inlined && this.inlined[node] === 1;
      frame.nodes.push(node);
      if (leaf) {
        frame.leaves.push(leaf);
      }
    });
    return [...frames.values()].sort((a, b) => b.amount - a.amount || b.base - a.base);
  }

  /**
   * The frame's callees or, in an inverted graph, its callers.
   * @param {Frame} frame
   */
  children(frame) {
    frame.children = frame.children || this.gather(frame, (visit) =>
      frame.nodes.forEach((node, place) => {
        const leaf = frame.leaves[place];
        if (leaf) {
          visit(this.parent[node], this.self[leaf], leaf);
          return;
        }
        for (let child = this.firstChild[node]; child; child = this.nextSibling[child]) {
          visit(child, this.total[child]);
        }
      }));
    return frame.children;
  }

  /**
   * The frame that these names lead to from the root, or the last one on the way that exists.
   * @param {Frame} root @param {number[]} path
   */
  follow(root, path) {
    let frame = root;
    for (const name of path) {
      const child = this.children(frame).find((each) => this.keys[each.name] === this.keys[name]);
      if (!child) {
        break;
      }
      frame = child;
    }
    return frame;
  }

  /** @param {Frame} frame */
  static path(frame) {
    const names = [];
    for (let each = frame; each.parent; each = each.parent) {
      names.push(each.name);
    }
    return names.reverse();
  }

  /**
   * The amount of the stacks that hold any of the wanted names, each stack once.
   * @param {boolean[]} wanted For each name.
   */
  amountUnder(wanted, ofBase = false) {
    const under = new Uint8Array(this.name.length);
    const end = ofBase ? under.length : this.baseStart;
    let sum = 0;
    for (let node = ofBase ? this.baseStart : 1; node < end; node++) {
      under[node] = Number(under[this.parent[node]] || wanted[this.name[node]]);
      sum += under[node] * this.self[node];
    }
    return sum;
  }

  /**
   * A function's inclusive share, split by who made the outermost call to it, and by what the
   * innermost call went on to. So recursion counts once.
   * @param {number} name
   */
  neighbours(name) {
    /** For each node, those at which the outermost call began and the innermost went on; or 0. */
    const [entry, exit] = [0, 1].map(() => new Int32Array(this.baseStart));
    /** @type {Map<number, Neighbour>[]} */
    const [callers, callees] = [new Map(), new Map()];
    const total = this.self.subarray(0, this.baseStart).reduce((a, b) => a + b, 0);
    /** @type {(side: Map<number, Neighbour>, place: number, call: number, node: number) => void} */
    const count = (side, place, call, node) => {
      const neighbour = side.get(place) || {place, share: 0, inlined: 0};
      neighbour.share += fraction(this.self[node], total);
      neighbour.inlined += this.inlined[call] * fraction(this.self[node], total);
      side.set(place, neighbour);
    };
    for (let node = 1; node < this.baseStart; node++) {
      const parent = this.parent[node];
      const isCall = this.name[node] === name;
      entry[node] = entry[parent] || (isCall ? node : 0);
      exit[node] = isCall ? 0 : this.name[parent] === name ? node : exit[parent];
      if (this.self[node] > 0 && this.parent[entry[node]]) {
        count(callers, this.name[this.parent[entry[node]]], entry[node], node);
      }
      if (this.self[node] > 0 && exit[node]) {
        count(callees, this.name[exit[node]], exit[node], node);
      }
    }
    return [callers, callees].map((side) =>
      [...side.values()].sort((a, b) => b.share - a.share || a.place - b.place));
  }

  /**
   * How inlining sets a function's own amount in the graph apart from that in the tables.
   * @param {number} name
   */
  inlining(name) {
    const amounts = {ofCallees: 0, inCallers: 0};
    for (let node = 1; node < this.baseStart; node++) {
      if (this.row[node] !== this.name[node]) {
        amounts.ofCallees += this.row[node] === name ? this.self[node] : 0;
        amounts.inCallers += this.name[node] === name ? this.self[node] : 0;
      }
    }
    return amounts;
  }
}
