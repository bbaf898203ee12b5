// A function's listing within a range. It follows view/listings.c.
import {RowSums} from './timed.js';

/** A row is hot with one part in this many of the whole, or else with the most that any has. */
const HOT_PARTS = 10;

/**
 * Gives an item its weights and its heat, by the first event that has samples.
 * @param {Sums} sums @param {number} count Of the rows that are items.
 */
function heater(sums, count) {
  let [event, least] = [0, Infinity];
  for (let each = 0; each < sums.events && least === Infinity; each++) {
    let [total, most] = [0, 0];
    for (let row = 0; row < count; row++) {
      total += sums.amount(row, each);
      most = Math.max(most, sums.amount(row, each));
    }
    [event, least] = [each, total > 0 ? Math.min(Math.ceil(total / HOT_PARTS), most) : Infinity];
  }
  /** @type {<Item extends Weights>(item: Item, row: number) => Item} */
  const heat = (item, row) => !item.samples ? item :
    {...item, ...sums.of(row), hot: sums.amount(row, event) >= least};
  return heat;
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
    blocks: blocks.map((block, row) => block.samples ? {...block, ...ofBlocks.of(row)} : block),
    loops: loops.map((loop, row) => ({...loop, ...ofLoops.of(row)})),
  };
}

/** @param {(part: string) => Sums} sumsOf @param {Listing} listing */
function costsInRange(sumsOf, {line_costs: costs, call_sites: sites}) {
  const [own, inclusive, ofSites] = ['own-costs', 'line-costs', 'call-sites'].map(sumsOf);
  return costs && sites && {
    line_costs: costs.flatMap((cost, row) => {
      const {samples, amount} = inclusive.of(row);
      return !inclusive.has(row) ? [] : [{...cost, ...cost.function === undefined && own.of(row),
        inclusive_samples: samples, inclusive_amount: amount}];
    }),
    call_sites: sites.flatMap((site, row) =>
      ofSites.has(row) ? [{...site, ...ofSites.of(row)}] : [])
      .sort((a, b) => b.amount[0] - a.amount[0]),
  };
}

/**
 * It has no stalls, which are fitted to the whole run.
 * @param {InRange} range @param {Listing} listing @param {number} place
 * @returns {Listing}
 */
export function listingInRange(range, listing, place) {
  const sumsOf = (/** @type {string} */ part) => range.sums(`${part}/${place}`);
  const [own, called, ofLines] = ['instructions', 'called', 'sources'].map(sumsOf);
  const heatInstruction = heater(own, listing.instructions.length);
  const heatLine = heater(ofLines, ofLines.rows);
  let line = 0;
  return {
    ...listing, ...own.total(), ...blocksInRange(own, listing), ...costsInRange(sumsOf, listing),
    stalls: undefined,
    instructions: listing.instructions.map((instruction, row) => heatInstruction(
      instruction.called ? {...instruction, called: called.of(row)} : instruction, row)),
    sources: listing.sources.map((source) =>
      ({...source, lines: source.lines.map((each) => heatLine(each, line++))})),
  };
}
