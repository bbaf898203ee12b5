// The first view, with the findings and the main figures, and the view of how the run was made.
import {countWorkers, documentTotals, formatCount, formatGrowth, formatMany, formatPercent,
  formatSeconds, fraction, hasBalance, report} from './report.js';
import {card, link, listCard, make, stretch, tile} from './elements.js';
import {balanceCard} from './balance.js';
import {FlameGraph} from './flame.js';
import {fieldsCard, heapCard, hottestCard, isOfActivities, splitCard} from './activity.js';
import {scalingCards, scalingTable} from './scaling.js';
import {breakdownCard, callChangesCard, changesCard, changeTone, groupTablesCard, summaryCard}
  from './summaries.js';

/** The longest of the documents' run times, and where they ran. */
export function runTiles() {
  const {count, ranks, hosts, seconds} = documentTotals();
  return [
    seconds > 0 && tile('Run time', formatSeconds(seconds),
      count > 1 && `longest of ${formatMany(count, 'document')}`),
    ranks > 1 && tile('Ranks', formatCount(ranks), hosts > 0 && `on ${formatMany(hosts, 'host')}`),
    report.runs > 1 && tile('Runs', formatCount(report.runs)),
  ];
}

/** @param {Selected} selection */
function profileTiles(selection) {
  const event = report.events[selection.event];
  const balance = hasBalance() && selection.balance;
  return [
    tile(selection.amountTitle, selection.formatAmount(event.amount), event.label),
    tile('Samples', formatCount(event.samples), `${formatCount(event.lost_samples)} lost`),
    ...runTiles(),
    balance && balance.event === selection.event && balance.whole.mean > 0 &&
      balance.by !== 'program' &&
      tile(`Busiest ${balance.by}`, `${(balance.whole.max / balance.whole.mean).toFixed(2)}×`,
        `the mean of ${formatCount(countWorkers(balance))}`),
  ];
}

/** @param {Selected} selection @param {Comparison} comparison */
function comparisonTiles(selection, {total, runs, base_runs: baseRuns}) {
  const over = (/** @type {number} */ count) => count > 1 ? `mean of ${count} runs` : 'one run';
  return [
    tile(`${selection.amountTitle}, base`, selection.formatAmount(total.base), over(baseRuns)),
    tile(`${selection.amountTitle}, new`, selection.formatAmount(total.new), over(runs)),
    tile('Change', formatGrowth(total.base, total.new),
      total.real ? 'beyond sampling noise' : 'within sampling noise', changeTone(total)),
  ];
}

/** @param {Finding} finding */
function findingItem({kind, headline, detail, function: place, command}) {
  const tone = kind === 'growth' ? 'worse' : kind === 'fall' ? 'better' : '';
  const asks = (/** @type {string} */ flag) => Boolean(command && command.includes(` ${flag} `));
  const event = report.events.findIndex(({label}) => asks(`--event ${label}`));
  const [view, text] = asks('--activity') ? ['activity', 'See the activities'] :
    asks('--waits') ? ['activity', 'See the waits'] :
      asks('--loops') && report.hot_loops.length > 0 ? ['loops', 'See the loops'] :
        kind === 'imbalance' && hasBalance() ? ['balance', 'See the balance'] :
          [place !== null && `code/${place}${event < 0 ? '' : `?event=${event}`}`, 'See the code'];
  return make('li', tone, make('h3', '', headline),
    make('p', '', detail, ' ', view && link(view, text)));
}

/**
 * One bar, cut into the threads' states.
 * @param {Selected} selection @param {Breakdown} states
 */
function statesCard(selection, states) {
  let end = 0;
  const parts = states.rows.map((row) => {
    const start = end;
    end += fraction(selection.amountOf(row), selection.amountOf(states));
    const tone = /^running/i.test(row.label) ? 'running' :
      /^blocked/i.test(row.label) ? 'blocked' : 'runnable';
    return {start, end, tone, label: row.label, amount: selection.amountOf(row)};
  });
  return card(states.title, [],
    make('div', 'track thick states',
      parts.map((part) => stretch(part.start, part.end, part.tone))),
    make('footer', 'legend', parts.map((part) => make('span', 'module',
      make('i', `swatch ${part.tone}`), make('strong', '', formatPercent(part.end - part.start)),
      ` ${part.label}, ${selection.formatAmount(part.amount)}`))));
}

/** @param {Selected} selection */
export function overviewView(selection) {
  const notes = listCard('Notes', report.notes);
  const {overview} = report;
  const findings = report.findings.length > 0 &&
    make('ul', {class: 'findings', 'aria-label': 'Findings'}, report.findings.map(findingItem));
  if (report.events.length === 0 || selection.total === 0 && !report.base) {
    return overview && overview.heap ? [findings, heapCard(overview), notes] :
      [make('p', 'empty', 'There are no samples.'), notes];
  }
  const {comparison, amountOf} = selection;
  const breakdowns = comparison ? [] :
    report.breakdowns.filter((each) => amountOf(each) > 0 && !isOfActivities(each));
  const states = breakdowns.find(({kind}) => kind === 'state');
  const ofGroups = breakdowns.filter(({kind}) => kind.startsWith('group'));
  // Helper threads are blocked throughout, and would fill the bar.
  const hasHelpers = report.breakdowns.some(({kind, rows}) =>
    kind === 'activity' && rows.some(({label}) => label === 'helper threads'));
  const scaling = scalingTable();
  if (scaling) {
    return [findings, ...scalingCards(scaling), notes];
  }
  return [
    overview && overview.limits.length > 0 && make('ul', {class: 'limits', 'aria-label': 'Limits'},
      overview.limits.map((limit) => make('li', '', limit))),
    findings,
    overview && heapCard(overview),
    overview && selection.event === 0 && overview.activities.length > 0 &&
      make('div', 'panes', splitCard(overview), hottestCard(overview)),
    make('dl', 'tiles', comparison ? comparisonTiles(selection, comparison) :
      profileTiles(selection)),
    states && !hasHelpers && statesCard(selection, states),
    new FlameGraph(selection).element,
    comparison ? changesCard(selection, comparison, 'function', 12) :
      summaryCard(selection, 'function', 12),
    ...(comparison ? comparison.calls : []).map((table) => callChangesCard(selection, table)),
    ofGroups.length > 0 && hasBalance() && balanceCard(selection),
    ofGroups.length > 0 && groupTablesCard(selection, ofGroups),
    ...ofGroups.map((each) => each.section && fieldsCard(each.section)),
    ...breakdowns.filter((each) => each !== states && !ofGroups.includes(each)).flatMap((each) =>
      [breakdownCard(selection, each), each.section && fieldsCard(each.section)]),
    listCard('Differences between the machines', report.machine_differences || []),
    listCard('To see more', overview ? overview.hints : []),
    notes,
  ];
}

/** @param {ProfileReport} side @param {string} prefix */
function sectionCards(side, prefix) {
  return make('div', 'columns', [...side.sections, side.header]
    .filter(({fields}) => fields.length > 0)
    .map(({title, fields}, place, all) =>
      fieldsCard({title: prefix + (place === all.length - 1 ? 'Report' : title), fields})));
}

export function runView() {
  return report.base ? [sectionCards(report, 'New: '), sectionCards(report.base, 'Base: ')] :
    [report.range && make('p', 'faint', 'These are of the whole run, and not of the range.'),
      sectionCards(report, '')];
}
