// The report of one range of time, with the figures that psprocess --from --to gives.
import {formatCount, formatPercent, formatSeconds, fraction, pageData} from './report.js';
import {MICROSECONDS, RangeWeights, timedSamplesOf, withLazyMembers} from './timed.js';
import {balanceInRange} from './range_balance.js';
import {listingInRange} from './range_listing.js';

/** As in view/overview.c. */
const RANGE_OVERVIEW = {spots: 5, spotShare: 0.02, activityShare: 0.005};
const HELPER_ACTIVITY = 'helper threads';

/** @param {string} note */
function markAsOfWholeRun(note) {
  return `Of the whole run: ${note}`;
}

/**
 * The heavier first, by each event in turn, and the row for the hidden ones last.
 * @param {Row[]} rows @param {'amount' | 'inclusive_amount'} by
 */
function sortRangeRows(rows, by) {
  const isLast = (/** @type {Row} */ row) => row.other ? 2 : Number(row.label === HELPER_ACTIVITY);
  return rows.sort((a, b) => {
    const [first, second] = [a[by] || [], b[by] || []];
    let order = isLast(a) - isLast(b);
    for (let event = 0; !order && event < first.length; event++) {
      order = second[event] - first[event];
    }
    return order || (a.label < b.label ? -1 : Number(a.label > b.label));
  });
}

/**
 * The rows that have samples in the range, with those weights.
 * @param {Row[]} rows @param {Sums} self
 * @param {{idOf?: (row: Row, place: number) => number, inclusive?: Sums, byInclusive?: boolean,
 *   extras?: (id: number, row: Row) => Partial<Row>}} options An ID is a row of the sums.
 */
function rowsInRange(rows, self, {idOf = (_, place) => place, inclusive, byInclusive, extras}) {
  const ranked = byInclusive && inclusive || self;
  /** @type {Row[]} */
  const kept = [];
  rows.forEach((row, place) => {
    if (row.other) {
      const shown = rows.flatMap((each, at) => each.other ? [] : idOf(each, at));
      const rest = self.total(new Set(shown));
      kept.push(...rest.samples.some(Boolean) ? [{...row, ...rest}] : []);
    } else if (ranked.has(idOf(row, place))) {
      const id = idOf(row, place);
      const below = inclusive && row.inclusive_amount && inclusive.of(id);
      kept.push(Object.assign({}, row, self.of(id), extras && extras(id, row),
        below && {inclusive_samples: below.samples, inclusive_amount: below.amount}));
    }
  });
  return sortRangeRows(kept, byInclusive ? 'inclusive_amount' : 'amount');
}

/** @param {InRange} range @param {Record<string, Row[]>} summaries */
function summariesInRange(range, summaries) {
  const self = range.sums('function');
  const ofFunctions = {idOf: (/** @type {Row} */ row) => Number(row.function),
    inclusive: range.sums('inclusive-function')};
  return withLazyMembers(summaries, {
    module: () => rowsInRange(summaries.module, range.sums('module'),
      {idOf: (row) => Number(row.module), inclusive: range.sums('inclusive-module')}),
    file: () => rowsInRange(summaries.file, range.sums('file'), {}),
    function: () => rowsInRange(summaries.function, self, ofFunctions),
    line: () => rowsInRange(summaries.line, range.sums('line'), {}),
    inclusive: () => rowsInRange(summaries.inclusive, self, {...ofFunctions, byInclusive: true}),
  });
}

/**
 * Without its section, whose efficiencies are of the whole run.
 * @param {InRange} range @param {Breakdown} breakdown @param {Weighed} total
 * @returns {Breakdown}
 */
function breakdownInRange(range, breakdown, total) {
  const {kind, rows} = breakdown;
  const {groups, partial} = range.timed.json;
  const helpers = groups.filter((group) => group.helper).length;
  const spreads = !partial && rows.some((row) => row.max_in) &&
    range.dispersions(range.timed.rowsOfPoints(kind), 0);
  /** @type {(id: number, row: Row) => Partial<Row>} */
  const extras = (id, {label}) => {
    const {seen = 0, min = 0, max = 0, maxGroup = 0, total: sum = 0} =
      spreads && spreads[id] || {};
    const count = helpers && label === HELPER_ACTIVITY ? helpers : groups.length - helpers;
    return !spreads ? {max_in: undefined} :
      {min: seen < count ? 0 : min, mean: fraction(sum, count), max,
        max_in: groups[maxGroup].label};
  };
  return {...breakdown, ...total, section: undefined,
    rows: rowsInRange(rows, range.sums(kind), {extras})};
}

/**
 * The own functions that compute most, each with its hottest line.
 * @param {InRange} range @param {ProfileReport} whole @param {number} total
 * @returns {Overview['hottest']}
 */
function hottestInRange({timed, nodes}, {functions}, total) {
  const {json} = timed;
  const ofSpots = new Float64Array(timed.spotFunction.length);
  const ofFunctions = new Float64Array(functions.length);
  const spots = timed.rowsOfPoints('spot');
  for (let point = 0; point < spots.length; point++) {
    if (json.hot_activities >> timed.activity[point] & 1) {
      ofSpots[spots[point]] += nodes.amount(timed.firstPoint + point, 0);
    }
  }
  ofSpots.forEach((amount, spot) => ofFunctions[timed.spotFunction[spot]] += amount);
  const placeOf = (/** @type {number} */ place) => json.spots.place[
    [...ofSpots.keys()]
      .filter((spot) => timed.spotFunction[spot] === place && ofSpots[spot] > 0 &&
        json.spots.place[spot])
      .sort((a, b) => ofSpots[b] - ofSpots[a])[0]] || null;
  return [...ofFunctions.keys()]
    .filter((place) => ofFunctions[place] > 0 && place !== pageData.other_function)
    .sort((a, b) => ofFunctions[b] - ofFunctions[a] || a - b)
    .filter((place, rank) => rank === 0 ||
      rank < RANGE_OVERVIEW.spots && ofFunctions[place] / total >= RANGE_OVERVIEW.spotShare)
    .map((place) => ({function: place, name: functions[place].short_name || functions[place].label,
      share: ofFunctions[place] / total, place: placeOf(place), remark: null}));
}

/**
 * @param {InRange} range @param {ProfileReport} whole @param {Overview} overview
 * @param {Breakdown[]} breakdowns Of the range.
 * @returns {Overview}
 */
function overviewInRange(range, whole, overview, breakdowns) {
  const {timed, timed: {json}} = range;
  const parts = json.activities.map((name) => ({name, samples: 0, amount: 0}));
  for (let point = 0; point < timed.activity.length; point++) {
    parts[timed.activity[point]].samples += range.nodes.samples(timed.firstPoint + point, 0);
    parts[timed.activity[point]].amount += range.nodes.amount(timed.firstPoint + point, 0);
  }
  const working = parts.filter(({name, amount}) => amount > 0 && name !== HELPER_ACTIVITY);
  const counted = working.length > 0 ? working : parts;
  const total = counted.reduce((sum, {amount}) => sum + amount, 0);
  const sites = breakdowns.flatMap(({kind, rows}) => kind === 'call-site' ? rows : []);
  const briefs = new Map(json.briefs.map(({name, label, brief}) => [`${name} ${label}`, brief]));
  const remarkOn = (/** @type {string} */ name) => {
    const site = sites.find((row) => briefs.has(`${name} ${row.label}`));
    const share = site && site.amount ? fraction(site.amount[0], total) : 0;
    return !site || share < RANGE_OVERVIEW.activityShare ? null :
      `${formatPercent(share, 0)} ${briefs.get(`${name} ${site.label}`)}`;
  };
  const [{unit, label, wall_clock: isWall}] = whole.events;
  const what = unit !== 'nanoseconds' ? `${label}: ${formatCount(total)}` :
    `${isWall ? 'thread' : 'CPU'} time: ${formatSeconds(total / 1e9)}`;
  return {
    ...overview, parallel: null, transfers: undefined, heap: undefined,
    whole: `Shares are of the range's ${what}.`,
    limits: overview.limits.map(markAsOfWholeRun),
    hints: ['For the findings and efficiencies of this range, give psprocess its --from and --to.'],
    hottest: hottestInRange(range, whole, total),
    activities: counted.map((part) => ({...part, share: fraction(part.amount, total)}))
      .filter(({share}) => share >= RANGE_OVERVIEW.activityShare)
      .sort((a, b) => b.amount - a.amount).map((part) => ({...part, remark: remarkOn(part.name)})),
  };
}

/** @param {InRange} range @param {Tree} tree */
function treeInRange(range, tree) {
  const sums = range.sums('tree');
  const column = (/** @type {'samples' | 'amount'} */ part) => () =>
    tree.amount.map((values, event) => values.map((_, node) => sums[part](node, event)));
  return withLazyMembers({...tree, samples: tree.amount},
    {samples: column('samples'), amount: column('amount')});
}

/**
 * A report of the same shape, with the same functions and nodes. What cannot be worked out for a
 * range is left out: findings, efficiencies, loops, stalls, and the tables that have no links. So
 * is all that compares ranks or threads, unless the timed samples have every thread apart.
 * @param {TimedReport} whole @param {?number} from @param {?number} to In seconds.
 * @returns {TimedReport} Without a range or without times, whole itself.
 */
export function reportInRange(whole, from, to) {
  const timed = timedSamplesOf(whole);
  if (!timed || !whole.timeline || from === null && to === null) {
    return whole;
  }
  const ends = {from: from === null ? whole.timeline.from : from,
    to: to === null ? whole.timeline.to : to};
  const range = new RangeWeights(timed, Math.round(ends.from * MICROSECONDS),
    Math.round(ends.to * MICROSECONDS));
  const total = range.sums('function').total();
  const breakdowns = whole.breakdowns.filter(({kind}) => timed.links.has(kind))
    .map((breakdown) => breakdownInRange(range, breakdown, total));
  /** @type {TimedReport} */
  const part = {
    ...whole, breakdowns, findings: [], figures: [], hot_loops: [], inverted_tree: undefined,
    range: ends, notes: whole.notes.map(markAsOfWholeRun),
    document_totals: whole.document_totals && {...whole.document_totals, seconds: 0},
    documents: whole.documents.map((run, place) => {
      const start = timed.json.starts[place];
      return {...run, wall_seconds: run.wall_seconds && Math.max(0,
        Math.min(start + run.wall_seconds, ends.to) - Math.max(start, ends.from))};
    }),
    // Lost samples have no times, and are taken to be spread as the others are.
    events: whole.events.map((event, place) => ({...event, samples: total.samples[place],
      amount: total.amount[place],
      lost_samples:
        Math.round(event.lost_samples * fraction(total.samples[place], event.samples))})),
  };
  return withLazyMembers(part, {
    summaries: () => summariesInRange(range, whole.summaries),
    tree: () => treeInRange(range, whole.tree),
    balances: () => timed.json.partial ? [] :
      whole.balances.map((balance) => balanceInRange(range, whole, balance)),
    listings: () => whole.listings.map((listing, place) => listingInRange(range, listing, place)),
    overview: () => whole.overview && overviewInRange(range, whole, whole.overview, breakdowns),
  });
}
