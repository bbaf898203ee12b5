// The tables by function, line, file and module, and their changes in a comparison.

const SUMMARY_TITLES = new Map([
  ['function', 'Function'], ['line', 'Line'], ['file', 'File'], ['module', 'Module']]);

/**
 * A summary's rows. Functions that only call others follow, unless rows were hidden on purpose.
 * @param {string} kind
 */
function summaryRows(kind) {
  const rows = report.summaries[kind];
  const listed = new Set(rows.map((row) => row.label));
  const callers = kind !== 'function' || rows.some((row) => row.other) ? [] :
    report.summaries.inclusive.filter((row) => !listed.has(row.label) && !row.other);
  return [...rows, ...callers]
    .sort((a, b) => Number(Boolean(a.other)) - Number(Boolean(b.other)) ||
      amountOf(b) - amountOf(a));
}

/**
 * The shares of the events not chosen, and the ratios between events.
 * @returns {Column<Row>[]}
 */
function otherEventColumns() {
  const shares = report.events.map(({label}, event) =>
    numberColumn(label, (/** @type {Row} */ row) => shareOf(amountOf(row, event), event),
      formatPercent));
  const ratios = report.ratios.map(({label, numerator, denominator, scale}) =>
    numberColumn(label, (/** @type {Row} */ row) => amountOf(row, denominator) === 0 ? -1 :
      scale * amountOf(row, numerator) / amountOf(row, denominator),
    (value) => value < 0 ? '' : formatReal(value)));
  return [...shares.filter((_, event) => event !== chosenEvent), ...ratios];
}

/** @param {string} title @returns {Column<Row>} */
function nameColumn(title) {
  return {title, kind: 'wide', key: (row) => row.label,
    cell: (row) => title === 'Module' && !row.other ?
      make('span', 'name', moduleTag(row.module, row.label)) :
      functionLink(row.function, row.label)};
}

/** @param {Row[]} rows @param {string} title @param {number} whole @returns {Column<Row>[]} */
function rowColumns(rows, title, whole) {
  const moduleOf = (/** @type {Row} */ row) =>
    row.function === undefined ? undefined : report.functions[row.function].module;
  const inclusive = shareColumn('Inclusive',
    (/** @type {Row} */ row) => shareOf(amountOf({amount: row.inclusive_amount})), 'cool');
  const {cell} = inclusive;
  inclusive.cell = (row) => row.inclusive_amount && cell(row);
  return [
    shareColumn('Self', (row) => fraction(amountOf(row), whole)),
    numberColumn(amountTitle(), amountOf, formatAmount),
    numberColumn('Samples', samplesOf, formatCount),
    ...rows.some((row) => row.inclusive_amount) ? [inclusive] : [],
    ...otherEventColumns(),
    nameColumn(title),
    ...title !== 'Function' ? [] : [{title: 'Module', kind: 'text',
      key: (/** @type {Row} */ row) => moduleName(moduleOf(row)),
      cell: (/** @type {Row} */ row) => moduleTag(moduleOf(row))}],
  ];
}

/** @param {string} kind */
function summaryCard(kind, firstRows = TABLE_PAGE_ROWS) {
  const rows = summaryRows(kind);
  const title = String(SUMMARY_TITLES.get(kind));
  return tableCard(`${title}s`, rowColumns(rows, title, report.events[chosenEvent].amount), rows,
    firstRows);
}

/** @param {Breakdown} breakdown */
function breakdownCard(breakdown) {
  const {title, column, rows} = breakdown;
  return tableCard(title, rowColumns(rows, column, amountOf(breakdown)), rows, 10);
}

/** @param {Change} change */
function changeTone(change) {
  return !change.real ? 'quiet' : change.new > change.base ? 'worse' : 'better';
}

/** @param {Comparison} comparison @param {string} kind */
function changesCard(comparison, kind, firstRows = TABLE_PAGE_ROWS) {
  const changes = comparison.changes[kind];
  const title = String(SUMMARY_TITLES.get(kind));
  const difference = (/** @type {Change} */ change) => change.new - change.base;
  const reach = 2 * largest(changes.map((change) => Math.abs(difference(change))));
  /** @type {Column<Change>[]} */
  const columns = [
    {title: 'Change', kind: 'number share changed', key: difference, cell: (change) => {
      const end = 0.5 + fraction(difference(change), reach);
      return [
        make('span', 'track', stretch(Math.min(0.5, end), Math.max(0.5, end), changeTone(change))),
        make('span', '', formatSigned(difference(change), formatAmount))];
    }},
    {title: 'Relative', key: (change) => change.base ? change.new / change.base : Infinity,
      cell: (change) => formatGrowth(change.base, change.new)},
    numberColumn('Base', (change) => change.base, formatAmount),
    numberColumn('New', (change) => change.new, formatAmount),
    {title: 'Verdict', kind: 'text', key: (change) => change.real ? 'real' : 'noise',
      cell: (change) => !change.other &&
        make('span', `badge ${changeTone(change)}`, change.real ? 'real' : 'noise')},
    {title, kind: 'wide', key: (change) => change.label,
      cell: (change) => functionLink(change.function, change.label)},
  ];
  return tableCard(`Changes by ${kind}`, columns, changes, firstRows);
}

/** @param {string} wanted A kind of summary. */
function tablesView(wanted) {
  const kind = SUMMARY_TITLES.has(wanted) ? wanted : 'function';
  const comparison = chosenComparison();
  const links = [...SUMMARY_TITLES].map(([each, title]) =>
    make('a', {href: `#tables/${each}`, 'aria-current': String(each === kind)}, `${title}s`));
  return [
    make('nav', {class: 'switcher', 'aria-label': 'Tables'}, links),
    comparison ? changesCard(comparison, kind) : summaryCard(kind),
  ];
}
