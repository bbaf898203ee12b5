// A function's listing within a range. It follows view/listings.c.
import {RowSums, withLazyMembers} from './timed.js';

/**
 * An item with its weights in the range, if it has any in the whole run.
 * @template {Weights} Item
 * @param {Item} item @param {Sums} sums @param {number} row
 * @returns {Item}
 */
function reweigh(item, sums, row) {
  return item.samples ? {...item, ...sums.of(row)} : item;
}

/** @param {Sums} own By instruction. @param {Listing} listing */
function blocksInRange(own, {blocks, loops}) {
  const ofBlocks = new RowSums(blocks.length, own.events);
  const ofLoops = new RowSums(loops.length, own.events);
  const nested = /** @type {(Loop & {parent: ?number})[]} */ (loops);
  blocks.forEach(({first, count, loop: innermost}, block) => {
    for (let row = first; row < first + count; row++) {
      ofBlocks.add(block, own, row);
    }
    for (let loop = innermost; loop !== null; loop = nested[loop].parent) {
      ofLoops.add(loop, ofBlocks, block);
    }
  });
  return {
    blocks: blocks.map((block, row) => reweigh(block, ofBlocks, row)),
    loops: loops.map((loop, row) => ({...loop, ...ofLoops.of(row)})),
  };
}

/** @param {LineCost[]} costs @param {Sums} own @param {Sums} inclusive */
function costsInRange(costs, own, inclusive) {
  return costs.flatMap((cost, row) => {
    const {samples, amount} = inclusive.of(row);
    return !inclusive.has(row) ? [] : [{...cost, ...cost.function === undefined && own.of(row),
      inclusive_samples: samples, inclusive_amount: amount}];
  });
}

/** @param {Row[]} sites @param {Sums} sums */
function sitesInRange(sites, sums) {
  return sites.flatMap((site, row) => sums.has(row) ? [{...site, ...sums.of(row)}] : [])
    .sort((a, b) => b.amount[0] - a.amount[0]);
}

/** @param {Instruction[]} instructions @param {Sums} own @param {Sums} called */
function instructionsInRange(instructions, own, called) {
  return instructions.map((instruction, row) =>
    reweigh(instruction.called ? {...instruction, called: called.of(row)} : instruction, own, row));
}

/** @param {Source[]} sources @param {Sums} sums The lines of all files are numbered in one run. */
function sourcesInRange(sources, sums) {
  let row = 0;
  return sources.map((source) =>
    ({...source, lines: source.lines.map((line) => reweigh(line, sums, row++))}));
}

/**
 * It has no stalls, which are fitted to the whole run.
 * @param {InRange} range @param {Listing} listing @param {number} place
 */
export function listingInRange(range, listing, place) {
  const sumsOf = (/** @type {string} */ part) => range.sums(`${part}/${place}`);
  const {line_costs: costs, call_sites: sites} = listing;
  const own = sumsOf('instructions');
  /** @type {Listing} */
  const weighed = {...listing, ...own.total(), stalls: undefined};
  return withLazyMembers(weighed, {
    instructions: () => instructionsInRange(listing.instructions, own, sumsOf('called')),
    blocks: () => blocksInRange(own, listing).blocks,
    loops: () => blocksInRange(own, listing).loops,
    sources: () => sourcesInRange(listing.sources, sumsOf('sources')),
    line_costs: () => costs && costsInRange(costs, sumsOf('own-costs'), sumsOf('line-costs')),
    call_sites: () => sites && sitesInRange(sites, sumsOf('call-sites')),
  });
}
