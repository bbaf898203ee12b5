// The JSON report that the page holds, and its numbers as text.

/** @type {TimedReport} */
export const wholeReport = JSON.parse(String(document.scripts[0].textContent));

/** What the views show: the whole report, or that of the chosen range of time. */
export let report = wholeReport;

/** @param {TimedReport} shown */
export function setReport(shown) {
  report = shown;
}

/** @type {PageData} What only the page needs, and no JSON report has. */
export const pageData = JSON.parse(String(document.scripts[1].textContent));

wholeReport.notes.push(...pageData.omissions);

/**
 * How many of the groups work.
 * @param {Balance} balance
 */
export function countWorkers({groups, outline}) {
  return outline ? outline.count : groups.filter((group) => !group.helper).length;
}

export function hasBalance() {
  return !report.counts &&
    report.balances.some((balance) => countWorkers(balance) > 1 && balance.whole.max);
}

/** @returns {DocumentTotals} seconds is the longest run time. */
export function documentTotals() {
  const {documents} = report;
  const count = (/** @type {(run: RunDocument) => unknown} */ property) =>
    new Set(documents.map(property).filter((value) => value !== null)).size;
  return report.document_totals || {count: documents.length, ranks: count((run) => run.rank),
    hosts: count((run) => run.host),
    seconds: largest(documents.map((run) => run.wall_seconds || 0))};
}

/** What to say beside figures that were added up from a call tree, if some of it is folded. */
export function foldingRemark() {
  return pageData.folded_percent !== undefined &&
    `Light calls are folded into (other), where up to ${pageData.folded_percent}% of the stacks ` +
    'end. A function may have more in there; the tables have all of it.';
}

/** @param {number} part @param {number} whole */
export function fraction(part, whole) {
  return whole > 0 ? part / whole : 0;
}

/**
 * Math.max overflows the stack on long lists.
 * @param {number[]} values
 */
export function largest(values) {
  return values.reduce((a, b) => Math.max(a, b), 0);
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** @param {?number | undefined} module */
export function moduleName(module) {
  return typeof module === 'number' ? baseName(report.modules[module].path || '') : '';
}

const WHOLE_NUMBERS = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const FOUR_DIGITS = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 4});

/** @param {number} value */
export function formatCount(value) {
  return WHOLE_NUMBERS.format(value);
}

/** @param {number} bytes */
export function formatByteSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const size = power ? Number((bytes / 1024 ** power).toPrecision(3)) : Math.round(bytes);
  return `${size} ${['B', 'KB', 'MB', 'GB', 'TB'][power]}`;
}

/** @param {number} value */
export function formatReal(value) {
  return Math.abs(value) >= 1000 ? formatCount(value) : FOUR_DIGITS.format(value);
}

/** @param {number} share */
export function formatPercent(share, digits = 2) {
  return `${(100 * share).toFixed(digits)}%`;
}

/**
 * A share that is rounded for reading, but never to nothing or to all.
 * @param {number} share
 */
export function formatShare(share, digits = 0) {
  const least = 10 ** -(digits + 2);
  return share > 0 && share < least / 2 ? `<${formatPercent(least, digits)}` :
    share < 1 - 1e-9 && share >= 1 - least / 2 ? `>${formatPercent(1 - least, digits)}` :
      formatPercent(share, digits);
}

/**
 * The limits are where a unit's figure would be rounded to 1000.
 * @param {number} seconds
 */
export function formatSeconds(seconds) {
  if (seconds === 0 || seconds >= 0.99995) {
    return `${seconds >= 999.995 ? formatCount(seconds) : seconds.toFixed(2)} s`;
  }
  return seconds >= 0.99995e-3 ? `${(seconds * 1e3).toFixed(1)} ms` :
    `${(seconds * 1e6).toFixed(1)} µs`;
}

/**
 * A value that is rounded to zero has no sign.
 * @param {number} value @param {(size: number) => string} format
 */
export function formatSigned(value, format) {
  const size = format(Math.abs(value));
  return (!/[1-9]/.test(size) ? '' : value > 0 ? '+' : '−') + size;
}

/** @param {number} base @param {number} current */
export function formatGrowth(base, current) {
  if (base === 0) {
    return current === 0 ? '' : 'new';
  }
  return formatSigned(current / base - 1, (share) => formatPercent(share, 1));
}

/**
 * "3 ranks".
 * @param {number} count @param {string} noun
 */
export function formatMany(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}
