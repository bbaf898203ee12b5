// Where the time went by activity: the overview's split, and the view of call sites and regions.
import {formatCount, formatPercent, formatSeconds, formatShare, report} from './report.js';
import {bar, card, functionLink, link, make, stretch} from './elements.js';
import {tableCard} from './table.js';
import {breakdownCard} from './summaries.js';

const ACTIVITY_KINDS = ['activity', 'call-site', 'file-wait', 'file-waiter', 'lock-wait',
  'lock-waiter', 'lock-holder'];

/** @param {Breakdown} breakdown */
export function isOfActivities({kind}) {
  return ACTIVITY_KINDS.includes(kind);
}

/**
 * The class that gives an activity its colour.
 * @param {string} name
 */
export function activityTone(name) {
  return `is-${name.toLowerCase().replace(/[^a-z]+/g, '-')}`;
}

/** @param {Overview} overview */
export function splitCard({activities, parallel, transfers, whole}) {
  let end = 0;
  const parts = activities.map(({name, share}) => stretch(end, end += share, activityTone(name)));
  return activities.length > 0 && card('Activity', [make('span', 'faint', whole)],
    make('div', 'track thick', parts),
    make('table', 'split', activities.map(({name, share, remark}) => make('tr', '',
      make('td', 'number', make('strong', '', formatShare(share))),
      make('td', 'module', make('i', `swatch ${activityTone(name)}`), name),
      make('td', 'faint', remark)))),
    transfers && make('footer', '', make('span', '', `I/O: ${transfers.text}`)),
    parallel && make('footer', '', make('span', '', `Parallel ${parallel}`),
      link('activity', 'See the call sites')));
}

/** @param {Spot[]} spots */
function spotsTable(spots) {
  return make('table', 'split', spots.map((spot) => make('tr', '',
    make('td', 'number', make('strong', '', formatShare(spot.share))),
    make('td', 'gauge', bar(spot.share)),
    make('td', '', functionLink(spot.function, spot.name), ' ',
      make('span', 'faint', [spot.place, spot.remark].filter(Boolean).join(', '))))));
}

/** @param {Overview} overview */
export function hottestCard({hottest}) {
  return hottest.length > 0 && card('Hottest', [], spotsTable(hottest));
}

/** @param {Overview} overview */
export function heapCard({heap}) {
  return heap && card(`Heap: ${heap.title.toLowerCase()}`, [], spotsTable(heap.owners),
    make('footer', '', heap.summary.map((sentence) => make('span', '', sentence))));
}

/** @type {Record<string, (value: number) => string>} */
const FIGURE_FORMATS = {
  count: formatCount, ratio: (value) => value.toFixed(2), share: (value) => formatPercent(value, 1),
  seconds: (value) => (value < 0 ? '−' : '') + formatSeconds(Math.abs(value)),
};

/** @param {FigureTable} table */
export function figuresCard({title, column, columns, rows}) {
  /** @type {Column<FigureRow>[]} */
  const figures = columns.map(({title: heading, unit}, place) => ({
    title: heading, kind: unit === 'text' ? 'text' : 'number',
    key: ({values}) => values[place] === null ? (unit === 'text' ? '' : -Infinity) :
      /** @type {number | string} */ (values[place]),
    cell: ({values}) => {
      const value = values[place];
      return typeof value === 'number' ? FIGURE_FORMATS[unit](value) : value;
    },
  }));
  figures.push({title: column, kind: 'wide', key: (row) => row.label,
    cell: (row) => functionLink(row.function, row.label)});
  return tableCard(title, figures, rows, 12);
}

/** @param {Section} section */
export function fieldsCard({title, fields}) {
  return card(title, [], make('table', 'fields', fields.map(({label, value}) => value === null ?
    make('tr', 'part', make('th', {colspan: '2'}, label)) :
    make('tr', '', make('th', {scope: 'row'}, label), make('td', '', value)))));
}

/** @param {Selected} selection */
export function activityView(selection) {
  return [
    ...report.breakdowns.filter((each) => isOfActivities(each) && each.rows.length > 0)
      .flatMap((each) =>
        [breakdownCard(selection, each), each.section && fieldsCard(each.section)]),
    ...report.figures.filter(({kind}) => !kind.startsWith('scaling')).map(figuresCard),
  ];
}
