// The JSON report that the page holds, and its numbers as text. docs/formats.md has its members.

/**
 * @typedef {{samples?: number[], amount?: number[]}} Weights
 * @typedef {Weights & {label: string, inclusive_amount?: number[], module?: number,
 *   function?: number, file?: string, line?: number, other?: boolean}} Row
 * @typedef {Weights & {kind: string, title: string, column: string, rows: Row[]}} Breakdown
 * @typedef {{label: string, description: ?string, class: string, unit: string,
 *   wall_clock: boolean, samples: number, amount: number, lost_samples: number}} SampledEvent
 * @typedef {{label: string, description: string, numerator: number, denominator: number,
 *   scale: number}} Ratio
 * @typedef {{label: string, name: string, source_name?: string, short_name?: string,
 *   module: ?number, file: ?string, line: number}} Routine
 * @typedef {{parent: (?number)[], function: number[], inlined: number[], amount: number[][]}} Tree
 * @typedef {{kind: string, headline: string, detail: string, value: number,
 *   function: ?number}} Finding
 * @typedef {{function: ?number, min: number, mean: number, max: number, max_group: number}} Spread
 * @typedef {{label: string, selector: ?string, samples: number, amount: number}} Group
 * @typedef {{event: number, by: string, groups: Group[], whole: Spread,
 *   functions: Spread[]}} Balance
 * @typedef {{label: string, base: number, new: number, real: boolean, function?: number,
 *   other?: boolean}} Change
 * @typedef {{event: number, base_event: number, runs: number, base_runs: number, total: Change,
 *   changes: Record<string, Change[]>}} Comparison
 * @typedef {Weights & {address: string, text: string, flow?: string, target?: string,
 *   file?: string, line?: number, hot?: boolean}} Instruction
 * @typedef {Weights & {number: number, text: ?string, hot?: boolean}} SourceLine
 * @typedef {{file: ?string, problem: ?string, lines: SourceLine[]}} Source
 * @typedef {Weights & {first: number, count: number, loop: ?number}} Block
 * @typedef {Weights & {first_block: number, depth: number}} Loop
 * @typedef {{cycles: number, instructions: number, executing: number, misses: number[],
 *   unexplained: number}} Account
 * @typedef {{issue_width: number, kinds: {label: string, cost_cycles: number}[], whole: Account,
 *   blocks: Account[]}} Stalls
 * @typedef {Weights & {function: number, problem: ?string, instructions: Instruction[],
 *   blocks: Block[], loops: Loop[], sources: Source[], stalls?: Stalls}} Listing
 * @typedef {{name: string, description: ?string, documents: number, min: number, mean: number,
 *   max: number, deviation: number, total?: number, min_counted_share?: ?number}} Statistic
 * @typedef {{title: ?string, fields: {label: string, value: ?string}[]}} Section
 * @typedef {{source: string, host: ?string, rank: ?number, date: ?string, executable: ?string,
 *   command_line: ?string, annotation: ?string, wall_seconds: ?number}} RunDocument
 *
 * @typedef {object} ProfileReport A counting report has the members down to counts.
 * @property {string} generator
 * @property {Section} header
 * @property {Section[]} sections
 * @property {string[]} notes
 * @property {number} runs
 * @property {RunDocument[]} documents
 * @property {{events: Statistic[], metrics: Statistic[]}} [counts]
 * @property {Finding[]} findings
 * @property {boolean} has_stacks
 * @property {SampledEvent[]} events
 * @property {Ratio[]} ratios
 * @property {{path: ?string}[]} modules
 * @property {Routine[]} functions
 * @property {Record<string, Row[]>} summaries
 * @property {Breakdown[]} breakdowns
 * @property {Tree} tree
 * @property {Balance[]} balances
 * @property {Listing[]} listings
 * @property {Comparison[]} [comparisons]
 * @property {string[]} [machine_differences]
 * @property {ProfileReport} [base]
 */

/** @type {ProfileReport} */
const report = JSON.parse(String(document.scripts[0].textContent));

/** The event that all views show. */
let chosenEvent = report.comparisons ? report.comparisons[0].event : 0;

/** @param {number} event */
function chooseEvent(event) {
  chosenEvent = event;
}

/** Without --by, only the first event has a balance. */
function chosenBalance() {
  return report.balances.find(({event}) => event === chosenEvent) || report.balances[0];
}

function hasBalance() {
  return !report.counts &&
    report.balances.some(({groups, whole}) => groups.length > 1 && whole.max);
}

function chosenComparison() {
  return (report.comparisons || []).find((comparison) => comparison.event === chosenEvent);
}

/** @param {Weights} weights */
function amountOf(weights, event = chosenEvent) {
  return weights.amount ? weights.amount[event] : 0;
}

/** @param {Weights} weights */
function samplesOf(weights) {
  return weights.samples ? weights.samples[chosenEvent] : 0;
}

/** @param {number} part @param {number} whole */
function fraction(part, whole) {
  return whole > 0 ? part / whole : 0;
}

/** @param {number} amount */
function shareOf(amount, event = chosenEvent) {
  return fraction(amount, report.events[event].amount);
}

/**
 * Math.max overflows the stack on long lists.
 * @param {number[]} values
 */
function largest(values) {
  return values.reduce((a, b) => Math.max(a, b), 0);
}

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** @param {?number | undefined} module */
function moduleName(module) {
  return typeof module === 'number' ? baseName(report.modules[module].path || '') : '';
}

const WHOLE_NUMBERS = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const FOUR_DIGITS = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 4});

/** @param {number} value */
function formatCount(value) {
  return WHOLE_NUMBERS.format(value);
}

/** @param {number} value */
function formatReal(value) {
  return Math.abs(value) >= 1000 ? formatCount(value) : FOUR_DIGITS.format(value);
}

/** @param {number} share */
function formatPercent(share, digits = 2) {
  return `${(100 * share).toFixed(digits)}%`;
}

/** @param {number} seconds */
function formatSeconds(seconds) {
  if (seconds === 0 || seconds >= 1) {
    return `${seconds >= 1000 ? formatCount(seconds) : seconds.toFixed(2)} s`;
  }
  return seconds >= 1e-3 ? `${(seconds * 1e3).toFixed(1)} ms` : `${(seconds * 1e6).toFixed(1)} µs`;
}

/**
 * Seconds, or a number of events.
 * @param {number} amount
 */
function formatAmount(amount, event = chosenEvent) {
  return report.events[event].unit === 'nanoseconds' ?
    formatSeconds(amount / 1e9) : formatCount(amount);
}

/** @param {number} value @param {(size: number) => string} format */
function formatSigned(value, format) {
  return (value > 0 ? '+' : value < 0 ? '−' : '') + format(Math.abs(value));
}

/** @param {number} base @param {number} current */
function formatGrowth(base, current) {
  if (base === 0) {
    return current === 0 ? '' : 'new';
  }
  return formatSigned(current / base - 1, (share) => formatPercent(share, 1));
}

/**
 * "3 ranks".
 * @param {number} count @param {string} noun
 */
function formatMany(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}

/** What the event's amounts are, for a heading. */
function amountTitle(event = chosenEvent) {
  const {unit, wall_clock: isWall} = report.events[event];
  return unit === 'events' ? 'Events' : isWall ? 'Thread time' : 'CPU time';
}
