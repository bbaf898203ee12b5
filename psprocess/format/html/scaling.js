// The view of --scaling: speed-up and efficiency against the size, and the costs that grow.
import {largest, report} from './report.js';
import {card, make, makeSvg, printable} from './elements.js';
import {figuresCard} from './activity.js';

const PLOT = {width: 560, height: 270, left: 46, right: 20, top: 14, bottom: 44};
/** Labels of sizes are left out where they would be closer than this. */
const PLOT_LABEL_GAP = 64;

export function scalingTable() {
  return report.counts ? undefined : report.figures.find(({kind}) => kind === 'scaling');
}

/** @param {string} text @param {number} x @param {number} y @param {string} anchor */
function plotText(text, x, y, anchor) {
  const element = makeSvg('text', {x: String(x), y: String(y), 'text-anchor': anchor});
  element.textContent = printable(text);
  return element;
}

/**
 * A line through the runs' values, and a dashed one through the ideal ones.
 * @param {string} title
 * @param {{label: string, threads: number, value: number, ideal: number}[]} runs
 * @param {(value: number) => number} scale Of the values' axis: Math.log2, or as they are.
 * @param {number[]} ticks
 */
function plotCard(title, runs, scale, ticks) {
  const {width, height, left, right, top, bottom} = PLOT;
  const spread = Math.log2(runs[runs.length - 1].threads / runs[0].threads);
  const x = (/** @type {number} */ place) => left + (width - left - right) *
    (spread > 0 ? Math.log2(runs[place].threads / runs[0].threads) / spread :
      place / (runs.length - 1));
  const low = scale(ticks[0]);
  const y = (/** @type {number} */ value) => height - bottom -
    (height - top - bottom) * (scale(value) - low) / (scale(ticks[ticks.length - 1]) - low);
  const line = (/** @type {'value' | 'ideal'} */ key) =>
    runs.map((run, place) => `${place ? 'L' : 'M'}${x(place)} ${y(run[key])}`).join('');
  const plot = makeSvg('svg', {class: 'plot', viewBox: `0 0 ${width} ${height}`, role: 'img',
    'aria-label': `${title} against the number of threads; the figures are below`});
  for (const tick of ticks) {
    plot.append(makeSvg('path', {class: 'grid', d: `M${left} ${y(tick)}H${width - right}`}),
      plotText(String(tick), left - 10, y(tick) + 4, 'end'));
  }
  plot.append(makeSvg('path', {class: 'ideal', d: line('ideal')}),
    makeSvg('path', {class: 'measured', d: line('value')}),
    plotText('threads in all', (left + width - right) / 2, height - 6, 'middle'));
  let labelled = -Infinity;
  runs.forEach((run, place) => {
    const point = makeSvg('circle', {cx: String(x(place)), cy: String(y(run.value)), r: '4'});
    const tip = makeSvg('title', {});
    tip.textContent = printable(`${run.label}: ${run.value.toFixed(2)}`);
    point.append(tip);
    plot.append(point);
    if (x(place) - labelled >= PLOT_LABEL_GAP) {
      labelled = x(place);
      plot.append(plotText(String(run.threads), labelled, height - bottom + 20, 'middle'));
    }
  });
  return card(title, [make('span', 'faint', 'the dashed line is ideal')], plot);
}

/** @param {FigureTable} table */
function scalingPlots({columns, rows}) {
  const read = (/** @type {FigureRow} */ row, /** @type {string} */ key) =>
    Number(row.values[columns.findIndex((column) => column.key === key)]);
  const runs = rows.filter((row) => read(row, 'speedup') > 0);
  const series = (/** @type {string} */ key, /** @type {(threads: number) => number} */ ideal) =>
    runs.map((row) => ({label: row.label, threads: read(row, 'threads'), value: read(row, key),
      ideal: ideal(read(row, 'threads'))}));
  if (runs.length < 2) {
    return null;
  }
  const speedUps = series('speedup', (threads) => threads / read(rows[0], 'threads'));
  const efficiencies = series('efficiency', () => 1);
  const powers = speedUps.flatMap(({value, ideal}) => [Math.log2(value), Math.log2(ideal)]);
  const first = Math.floor(Math.min(...powers));
  const octaves = Math.max(1, Math.ceil(Math.max(...powers)) - first);
  const step = Math.ceil(octaves / 6);
  const most = Math.max(1, Math.ceil(2 * largest(efficiencies.map(({value}) => value))) / 2);
  return make('div', 'panes',
    plotCard('Speed-up', speedUps, Math.log2,
      Array.from({length: Math.ceil(octaves / step) + 1}, (_, i) => 2 ** (first + i * step))),
    plotCard('Efficiency', efficiencies, (value) => value,
      [0, 0.25, 0.5, 0.75, 1].map((part) => part * most)));
}

/** @param {FigureTable} table */
export function scalingCards(table) {
  return [scalingPlots(table),
    ...report.figures.filter(({kind}) => kind.startsWith('scaling')).map(figuresCard)];
}
