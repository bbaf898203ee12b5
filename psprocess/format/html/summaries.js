// The tables by function, line, file and module, and their changes in a comparison.
import {formatCount, formatGrowth, formatPercent, formatReal, formatSigned, fraction, largest,
  moduleName, report} from './report.js';
import {address} from './address.js';
import {card, functionLink, link, make, menu, moduleTag, stretch} from './elements.js';
import {numberColumn, shareColumn, SortedTable, TABLE_PAGE_ROWS, tableCard} from './table.js';

const SUMMARY_TITLES = new Map([
  ['function', 'Function'], ['line', 'Line'], ['file', 'File'], ['module', 'Module']]);

/**
 * A summary's rows. Functions that only call others follow, unless rows were hidden on purpose.
 * @param {Selected} selection @param {string} kind
 */
function summaryRows(selection, kind) {
  const rows = report.summaries[kind];
  const listed = new Set(rows.map((row) => row.label));
  const callers = kind !== 'function' || rows.some((row) => row.other) ? [] :
    report.summaries.inclusive.filter((row) => !listed.has(row.label) && !row.other);
  return [...rows, ...callers]
    .sort((a, b) => Number(Boolean(a.other)) - Number(Boolean(b.other)) ||
      selection.amountOf(b) - selection.amountOf(a));
}

/**
 * The shares of the events not chosen, and the ratios between events.
 * @param {Selected} selection @returns {Column<Row>[]}
 */
function otherEventColumns(selection) {
  const shares = report.events.map(({label, amount: total}, event) =>
    numberColumn(label, (/** @type {Row} */ {amount = []}) => fraction(amount[event] || 0, total),
      formatPercent));
  const ratios = report.ratios.map(({label, numerator, denominator, scale}) =>
    numberColumn(label, (/** @type {Row} */ {amount = []}) =>
      amount[denominator] ? scale * amount[numerator] / amount[denominator] : -1,
    (value) => value < 0 ? '' : formatReal(value)));
  return [...shares.filter((_, event) => event !== selection.event), ...ratios];
}

/**
 * How the first event spreads over the ranks, or the groups of --by.
 * @param {Selected} selection @param {Row[]} rows @returns {Column<Row>[]}
 */
function spreadColumns({event, formatAmount}, rows) {
  /** @type {(title: string, key: 'min' | 'mean' | 'max') => Column<Row>} */
  const column = (title, key) => ({title, key: (row) => row[key] || 0,
    cell: (row) => !row.other && formatAmount(row[key] || 0)});
  return event > 0 || !rows.some((row) => row.max_in) ? [] : [
    column('Min', 'min'), column('Mean', 'mean'), column('Max', 'max'),
    {title: 'Max in', kind: 'text', key: (row) => row.max_in || '', cell: (row) => row.max_in}];
}

/** @param {string} title @returns {Column<Row>} */
function nameColumn(title) {
  return {title, kind: 'wide', key: (row) => row.label,
    cell: (row) => title === 'Module' && !row.other ?
      make('span', 'name', moduleTag(row.module, row.label)) :
      functionLink(row.function, row.label, row)};
}

/** @param {Selected} selection @param {Row[]} rows @param {string} title @return {Column<Row>[]} */
export function rowColumns(selection, rows, title, whole = selection.total) {
  const moduleOf = (/** @type {Row} */ row) =>
    row.function === undefined ? undefined : report.functions[row.function].module;
  const inclusive = shareColumn('Inclusive', (/** @type {Row} */ row) =>
    selection.shareOf(selection.amountOf({amount: row.inclusive_amount})), 'cool');
  const {cell} = inclusive;
  inclusive.cell = (row) => row.inclusive_amount && cell(row);
  return [
    shareColumn('Self', (row) => fraction(selection.amountOf(row), whole)),
    numberColumn(selection.amountTitle, selection.amountOf, selection.formatAmount),
    numberColumn('Samples', selection.samplesOf, formatCount),
    ...rows.some((row) => row.inclusive_amount) ? [inclusive] : [],
    ...otherEventColumns(selection),
    ...spreadColumns(selection, rows),
    nameColumn(title),
    ...title !== 'Function' ? [] : [{title: 'Module', kind: 'text',
      key: (/** @type {Row} */ row) => moduleName(moduleOf(row)),
      cell: (/** @type {Row} */ row) => moduleTag(moduleOf(row))}],
  ];
}

/** @param {Selected} selection @param {string} kind */
export function summaryCard(selection, kind, firstRows = TABLE_PAGE_ROWS) {
  const rows = summaryRows(selection, kind);
  const title = String(SUMMARY_TITLES.get(kind));
  return tableCard(`${title}s`, rowColumns(selection, rows, title), rows, firstRows);
}

/** @param {Selected} selection @param {Breakdown} breakdown */
export function breakdownCard(selection, breakdown) {
  const {title, column, rows} = breakdown;
  return tableCard(title, rowColumns(selection, rows, column, selection.amountOf(breakdown)), rows,
    10);
}

/**
 * The tables of --by, one at a time, since there are four for each group.
 * @param {Selected} selection @param {Breakdown[]} breakdowns
 */
export function groupTablesCard(selection, breakdowns) {
  const shown = breakdowns.find(({title}) => title === address.get('summary')) || breakdowns[0];
  const {title, column, rows} = shown;
  const table = new SortedTable(title,
    rowColumns(selection, rows, column, selection.amountOf(shown)), rows, 10);
  return card(title, [
    breakdowns.length > 1 && menu('Summary', breakdowns.map((each, place) => [place, each.title]),
      breakdowns.indexOf(shown), (place) => address.navigate({summary: breakdowns[place].title})),
    table.searchBox()], table.element);
}

/** @param {Change} change */
export function changeTone(change) {
  return !change.real ? 'quiet' : change.new > change.base ? 'worse' : 'better';
}

/**
 * @param {Selected} selection @param {Change[]} changes @param {string} title
 * @returns {Column<Change>[]}
 */
function changeColumns(selection, changes, title) {
  const difference = (/** @type {Change} */ change) => change.new - change.base;
  const reach = 2 * largest(changes.map((change) => Math.abs(difference(change))));
  return [
    {title: 'Change', kind: 'number share changed', key: difference, cell: (change) => {
      const end = 0.5 + fraction(difference(change), reach);
      return [
        make('span', 'track', stretch(Math.min(0.5, end), Math.max(0.5, end), changeTone(change))),
        make('span', '', formatSigned(difference(change), selection.formatAmount))];
    }},
    {title: 'Relative', key: (change) => change.base ? change.new / change.base : Infinity,
      cell: (change) => formatGrowth(change.base, change.new)},
    numberColumn('Base', (change) => change.base, selection.formatAmount),
    numberColumn('New', (change) => change.new, selection.formatAmount),
    {title: 'Verdict', kind: 'text', key: (change) => change.real ? 'real' : 'noise',
      cell: (change) => !change.other &&
        make('span', `badge ${changeTone(change)}`, change.real ? 'real' : 'noise')},
    {title, kind: 'wide', key: (change) => change.label,
      cell: (change) => [make('span', 'faint', '· '.repeat(change.depth || 0)),
        functionLink(change.function, change.label)]},
  ];
}

/** @param {Selected} selection @param {Comparison} comparison @param {string} kind */
export function changesCard(selection, comparison, kind, firstRows = TABLE_PAGE_ROWS) {
  const changes = comparison.changes[kind];
  return tableCard(`Changes by ${kind}`,
    changeColumns(selection, changes, String(SUMMARY_TITLES.get(kind))), changes, firstRows);
}

/** @param {Selected} selection @param {CallChanges} table */
export function callChangesCard(selection, {title, rows}) {
  return tableCard(title, changeColumns(selection, rows, 'Function'), rows, 20);
}

/** @param {Selected} selection The address's argument is a kind of summary. */
export function tablesView(selection) {
  const {comparison} = selection;
  const kind = SUMMARY_TITLES.has(address.argument) ? address.argument : 'function';
  const links = [...SUMMARY_TITLES].map(([each, title]) => {
    const element = link(`tables/${each}`, `${title}s`);
    element.setAttribute('aria-current', String(each === kind));
    return element;
  });
  return [
    make('nav', {class: 'switcher', 'aria-label': 'Tables'}, links),
    comparison ? changesCard(selection, comparison, kind) : summaryCard(selection, kind),
  ];
}
