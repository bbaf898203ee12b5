// The view of one function: its figures, its code, its callers and its callees.

/** @param {number} place */
function functionTiles(place) {
  const row = [...report.summaries.function, ...report.summaries.inclusive]
    .find((each) => each.function === place);
  const comparison = chosenComparison();
  const change = comparison &&
    comparison.changes.function.find(({label}) => FUNCTION_OF_CHANGE.get(label) === place);
  const shareTile = (/** @type {string} */ title, /** @type {number} */ amount) =>
    tile(title, formatPercent(shareOf(amount)), formatAmount(amount));
  const tiles = [
    row && shareTile('Self', amountOf(row)),
    row && row.inclusive_amount && shareTile('Inclusive', row.inclusive_amount[chosenEvent]),
    row && tile('Samples', formatCount(samplesOf(row)), report.events[chosenEvent].label),
    change && tile('Change', formatGrowth(change.base, change.new),
      `${formatAmount(change.base)} → ${formatAmount(change.new)}`, changeTone(change)),
  ];
  return tiles.some(Boolean) && make('dl', 'tiles', tiles);
}

/** @param {number} place */
function neighbourCards(place) {
  const labelOf = (/** @type {{place: number}} */ row) => report.functions[row.place].label;
  const cards = new Forest().neighbours(place).map((rows, side) => rows.length > 0 &&
    card(side ? 'Calls' : 'Called by', [], new SortedTable([
      shareColumn('Of the total', (row) => row.share, 'cool'),
      {title: 'Function', kind: 'wide', key: labelOf,
        cell: (row) => functionLink(row.place, labelOf(row))},
    ], rows, 8).element));
  return cards.some(Boolean) && make('div', 'panes', cards);
}

/**
 * What stands in for the code of a function that has no listing.
 * @param {number} place
 */
function withoutListing(place) {
  const lines = report.summaries.line.filter((row) => row.function === place);
  return [
    lines.length > 0 && tableCard('Lines',
      rowColumns(lines, 'Line', report.events[chosenEvent].amount), lines, 20),
    make('p', 'empty', 'This report holds the code of the hottest functions only, and an inlined ' +
      'call is part of its caller. To add a function, give psprocess --disasm and its name.'),
  ];
}

/** @param {string} wanted A place in report.functions. */
function functionView(wanted) {
  const first = report.listings.length > 0 ? report.listings[0].function : report.tree.function[0];
  const place = /^\d+$/.test(wanted) && report.functions[Number(wanted)] ? Number(wanted) : first;
  const routine = report.functions[place];
  const listing = report.listings.find((each) => each.function === place);
  const others = [...new Set([...report.listings.map((each) => each.function), place])];
  return [
    make('header', 'subject',
      make('div', '', make('h2', 'name', routine.label),
        make('p', 'faint legend', moduleTag(routine.module),
          routine.file && make('span', '', routine.file, routine.line > 0 && `:${routine.line}`))),
      others.length > 1 && menu('Function',
        others.map((each) => [each, shorten(report.functions[each].label, 60)]), place, (each) => {
          location.hash = `code/${each}`;
        })),
    functionTiles(place),
    ...listing ? [new ListingPanes(listing).element] : withoutListing(place),
    neighbourCards(place),
  ];
}
