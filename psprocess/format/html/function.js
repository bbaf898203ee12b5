// The view of one function: its figures, its code, its callers and its callees.
import {baseName, foldingRemark, formatCount, formatGrowth, formatMany, formatPercent, fraction,
  report} from './report.js';
import {address} from './address.js';
import {card, functionLink, make, menu, moduleTag, tile} from './elements.js';
import {numberColumn, shareColumn, SortedTable} from './table.js';
import {Forest} from './forest.js';
import {changeTone, rowColumns} from './summaries.js';
import {ListingPanes} from './listing.js';

/** @param {Selected} selection @param {number} place */
function functionTiles({event, comparison, amountOf, samplesOf, shareOf, formatAmount}, place) {
  const row = [...report.summaries.function, ...report.summaries.inclusive]
    .find((each) => each.function === place);
  const change = comparison && comparison.changes.function.find((each) => each.function === place);
  const shareTile = (/** @type {string} */ title, /** @type {number} */ amount) =>
    tile(title, formatPercent(shareOf(amount)), formatAmount(amount));
  const tiles = [
    row && shareTile('Self', amountOf(row)),
    row && row.inclusive_amount && shareTile('Inclusive', row.inclusive_amount[event]),
    row && tile('Samples', formatCount(samplesOf(row)), report.events[event].label),
    change && tile('Change', formatGrowth(change.base, change.new),
      `${formatAmount(change.base)} → ${formatAmount(change.new)}`, changeTone(change)),
  ];
  return tiles.some(Boolean) && make('dl', 'tiles', tiles);
}

/** @param {Neighbour} neighbour */
function inlinedBadge({share, inlined}) {
  return inlined > 0 && make('span', 'badge', inlined < share ? 'partly inlined' : 'inlined');
}

/** @param {Forest} forest @param {number} place */
function neighbourCards(forest, place) {
  const labelOf = (/** @type {Neighbour} */ row) => report.functions[row.place].label;
  const cards = forest.neighbours(place).map((rows, side) => {
    const title = side ? 'Calls' : 'Called by';
    return rows.length > 0 && card(title, [], new SortedTable(title, [
      shareColumn('Of the total', (row) => row.share, 'cool'),
      {title: 'Function', kind: 'wide', key: labelOf, cell: (row) =>
        [functionLink(row.place, labelOf(row)), row.inlined > 0 && ' ', inlinedBadge(row)]},
    ], rows, 8).element);
  });
  return cards.some(Boolean) && make('div', 'panes', cards);
}

/**
 * Why a function's self amount is not the same in the tables and in the flame graph.
 * @param {Selected} selection @param {Forest} forest @param {number} place
 */
function inliningRemark({formatAmount}, forest, place) {
  const {ofCallees, inCallers} = forest.inlining(place);
  return !foldingRemark() && ofCallees + inCallers > 0 && make('p', 'inlining faint',
    ofCallees > 0 && `Self includes ${formatAmount(ofCallees)} in calls that were inlined here. ` +
      'The flame graph and Calls show those as callees. ',
    inCallers > 0 && `${formatAmount(inCallers)} of this function is inlined in its callers, ` +
      'and the tables count that as theirs. ',
    'With psprocess --inline, the tables count as the graph does.');
}

/**
 * Where a function is called from, and what each of its lines inlines and calls.
 * @param {Selected} selection @param {Listing} listing
 */
function callCards({amountOf, shareOf}, {call_sites: sites = [], line_costs: costs = []}) {
  const inclusive = (/** @type {LineCost} */ cost) => amountOf({amount: cost.inclusive_amount});
  const calls = costs.filter((cost) => cost.function !== undefined && inclusive(cost) > 0)
    .sort((a, b) => inclusive(b) - inclusive(a));
  const placeOf = (/** @type {{file?: ?string, line?: number}} */ {file, line}) =>
    line ? `${baseName(file || '')}:${line}` : '';
  const nameOf = (/** @type {{function?: number}} */ row) => {
    const routine = report.functions[Number(row.function)];
    return routine.short_name || routine.label;
  };
  const cards = [
    sites.length > 0 && card('Call sites', [], new SortedTable('Call sites', [
      shareColumn('Of the total', (row) => shareOf(amountOf(row)), 'cool'),
      {title: 'Line', kind: 'text', key: placeOf, cell: placeOf},
      {title: 'Caller', kind: 'wide', key: nameOf,
        cell: (row) => functionLink(row.function, row.line ? nameOf(row) : row.label, row)},
    ], sites, 8).element),
    calls.length > 0 && card('Calls by line', [], new SortedTable('Calls by line', [
      shareColumn('Of the total', (cost) => shareOf(inclusive(cost)), 'cool'),
      {title: 'Line', kind: 'text', key: placeOf, cell: placeOf},
      {title: 'Callee', kind: 'wide', key: nameOf, cell: (cost) => [
        functionLink(cost.function, nameOf(cost)), ' ',
        cost.inlined && make('span', 'badge', 'inlined')]},
    ], calls, 8).element),
  ];
  return cards.some(Boolean) && make('div', 'panes', cards);
}

/**
 * --stalls: where the cycles of the function, and of each block that has some, went.
 * @param {Listing} listing @param {Stalls} stalls
 */
function stallsCard({blocks, instructions}, stalls) {
  const rows = [{...stalls.whole, name: 'the whole function', runs: 0},
    ...stalls.blocks.map((account, place) => {
      const {first, count} = blocks[place];
      const {address: start, line} = instructions[first];
      return {...account, runs: account.instructions / count,
        name: `${start}, ${formatMany(count, 'instruction')}${line ? `, line ${line}` : ''}`};
    }).filter((row) => row.cycles > 0 || row.runs > 0)];
  // Rounded as they are shown, so that the rest makes a row add up to exactly 100%.
  const shares = (/** @type {Account} */ row) => {
    const known = [row.executing, ...row.misses]
      .map((cycles) => Math.round(1e4 * fraction(cycles, row.cycles)));
    const rest = known.reduce((left, share) => left - share, row.cycles > 0 ? 1e4 : 0);
    return [...known, rest].map((share) => share / 1e4);
  };
  /** @type {Column<Account & {name: string, runs: number}>[]} */
  const columns = [
    shareColumn('Cycles', (row) => fraction(row.cycles, stalls.whole.cycles)),
    numberColumn('Executions', (row) => row.runs, (runs) => runs ? formatCount(runs) : ''),
    numberColumn('CPI', (row) => fraction(row.cycles, row.instructions),
      (cycles) => cycles ? cycles.toFixed(2) : ''),
    ...['Executing', ...stalls.kinds.map(({label}) => label), 'Unexplained'].map((title, part) =>
      numberColumn(title, (/** @type {Account} */ row) => shares(row)[part], formatPercent)),
    {title: 'Block', kind: 'wide', key: (row) => row.name, cell: (row) => row.name},
  ];
  const costs = [`${stalls.issue_width} instructions a cycle`,
    ...stalls.kinds.map((kind) => `${kind.cost_cycles} cycles for each ${kind.label} miss`)];
  return card('Stalls', [make('span', 'faint', `estimates, assuming ${costs.join(', ')}`)],
    new SortedTable('Stalls', columns, rows, 12).element);
}

/**
 * What stands in for the code of a function that has no listing.
 * @param {Selected} selection @param {number} place
 */
function withoutListing(selection, place) {
  const lines = report.summaries.line.filter((row) => row.function === place);
  const file = address.get('file') || report.functions[place].file;
  const isChosen = (/** @type {Row} */ row) =>
    row.file === file && row.line === address.number('line');
  const table = new SortedTable('Lines', rowColumns(selection, lines, 'Line'), lines,
    Math.max(20, lines.findIndex(isChosen) + 1));
  table.mark(isChosen);
  return [
    lines.length > 0 && card('Lines', [table.searchBox()], table.element),
    make('p', 'empty', 'This report holds the code of the hottest functions only, and an inlined ' +
      'call is part of its caller. To add a function, give psprocess --disasm and its name.'),
  ];
}

/**
 * The functions that have listings. Those come in the order of the first event over the whole run.
 * @param {Selected} selection
 */
function listedFunctions({event, amountOf}) {
  const listings = event === 0 && !report.range ? report.listings :
    [...report.listings].sort((a, b) => amountOf(b) - amountOf(a));
  return listings.map((each) => each.function);
}

/** @param {Selected} selection */
function hottestFunction({amountOf}) {
  const [row] = report.summaries.function.filter(({other}) => !other)
    .sort((a, b) => amountOf(b) - amountOf(a));
  return row ? Number(row.function) : report.tree.function[0];
}

/** @param {Selected} selection The address's argument is a place in report.functions. */
export function functionView(selection) {
  const wanted = address.argument;
  const listed = listedFunctions(selection);
  const first = listed.length > 0 ? listed[0] : hottestFunction(selection);
  const place = /^\d+$/.test(wanted) && report.functions[Number(wanted)] ? Number(wanted) : first;
  // Another event or range has another hottest function, but must not swap the one in view.
  address.setArgument(String(place));
  const routine = report.functions[place];
  const listing = report.listings.find((each) => each.function === place);
  const others = [...new Set([...listed, place])];
  const forest = new Forest(selection);
  return [
    make('header', 'subject',
      make('div', '', make('h2', 'name', routine.label),
        make('p', 'faint legend', moduleTag(routine.module),
          routine.file && make('span', '', routine.file, routine.line > 0 && `:${routine.line}`))),
      others.length > 1 && menu('Function',
        others.map((each) => [each, report.functions[each].label.slice(0, 120)]), place,
        (each) => address.navigate(`code/${each}`))),
    functionTiles(selection, place),
    inliningRemark(selection, forest, place),
    listing && listing.stalls && stallsCard(listing, listing.stalls),
    ...listing ? [new ListingPanes(selection, listing).element] : withoutListing(selection, place),
    listing && callCards(selection, listing),
    neighbourCards(forest, place),
    foldingRemark() && make('p', 'faint', foldingRemark()),
  ];
}
