// The view of counting documents: their metrics and events as charts.
import {documentTotals, formatCount, formatReal, formatShare, fraction, largest, report}
  from './report.js';
import {bar, card, listCard, make, rangeBar, tile} from './elements.js';
import {numberColumn, tableCard} from './table.js';
import {runTiles} from './overview.js';

/**
 * Metrics share a chart, and so a scale, where their descriptions show that they share a unit.
 * A metric goes to the first chart that fits; full is the least that the scale reaches.
 */
const METRIC_CHARTS = [
  {title: 'Percentages', pattern: /%|percent/i, full: 100},
  {title: 'Per cycle', pattern: /per cycle/i, full: 1},
  {title: 'Hit and miss rates', pattern: /hit rate|miss ratio/i, full: 1},
  {title: 'Millions of operations a second', pattern: /MFLOPS|MFLIPS|MIPS/, full: 0},
  {title: 'Bandwidth', pattern: /MB\/s/, full: 0},
  {title: 'Time', pattern: /\(seconds\)/, full: 0},
];

/** @param {Statistic} statistic */
function statisticLabel({name, description}) {
  return description || name;
}

/** @param {Statistic} statistic @param {(value: number) => number} position On the track. */
function statisticBar({documents, min, mean, max}, position) {
  return documents > 1 ?
    rangeBar({min: position(min), mean: position(mean), max: position(max)}, 1) :
    bar(position(mean));
}

/** @param {Statistic} statistic */
function formatStatistic({documents, mean, deviation}) {
  if (documents === 0) {
    return 'not counted';
  }
  return formatReal(mean) +
    (documents > 1 ? ` ± ${formatReal(Number(deviation.toPrecision(2)))}` : '');
}

/** @param {string} title @param {Statistic[]} metrics @param {?number} full Null: no one scale. */
function metricChart(title, metrics, full) {
  const scale = Math.max(full || 0, largest(metrics.map((metric) => metric.max)));
  return metrics.length > 0 && card(title, [], make('div', 'bars', metrics.flatMap((metric) => [
    make('span', 'label', statisticLabel(metric)),
    full === null ? make('span') :
      statisticBar(metric, (value) => Math.max(0, fraction(value, scale))),
    make('span', 'number', formatStatistic(metric)),
  ])));
}

/** @param {Statistic[]} events */
function countedEventsCard(events) {
  const decades = Math.log10(1 + largest(events.map((event) => event.max)));
  const position = (/** @type {number} */ value) => fraction(Math.log10(1 + value), decades);
  /** @type {Column<Statistic>[]} */
  const columns = [
    {title: 'Event', kind: 'text', isName: true, key: ({name}) => name,
      cell: ({name}) => make('code', '', name)},
    {title: 'Logarithmic scale', kind: 'share long', key: ({mean}) => mean || 0,
      cell: (event) => statisticBar(event, position)},
    {title: documentTotals().count > 1 ? 'Mean' : 'Count', key: ({mean}) => mean || 0,
      cell: formatStatistic},
  ];
  if (documentTotals().count > 1) {
    columns.push(numberColumn('Total', ({total}) => total || 0, formatCount));
  }
  if (events.some(({min_counted_share: share}) => typeof share === 'number' && share < 1)) {
    columns.push({title: 'Time counted', key: ({min_counted_share: share}) => share || 0,
      cell: ({min_counted_share: share}) => typeof share === 'number' && formatShare(share)});
  }
  columns.push({title: 'Description', kind: 'wide', key: statisticLabel,
    cell: ({description}) => description});
  return tableCard('Events', columns, events);
}

/** @param {{events: Statistic[], metrics: Statistic[]}} counts */
export function countsView({events, metrics}) {
  const inChart = (/** @type {object | undefined} */ chart) => metrics.filter((metric) =>
    METRIC_CHARTS.find(({pattern}) => pattern.test(statisticLabel(metric))) === chart);
  return [
    make('dl', 'tiles', runTiles(),
      tile('Events counted', formatCount(events.filter((event) => event.documents > 0).length),
        `of ${events.length}`),
      tile('Metrics', formatCount(metrics.length), 'derived from them')),
    make('div', 'columns',
      METRIC_CHARTS.map((chart) => metricChart(chart.title, inChart(chart), chart.full)),
      metricChart('Other metrics', inChart(undefined), null)),
    countedEventsCard(events),
    listCard('Notes', report.notes),
  ];
}
