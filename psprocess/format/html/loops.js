// The hot loops: a table of them, and what each one's code shows.
import {formatCount, formatPercent, report} from './report.js';
import {card, functionLink, link, make} from './elements.js';
import {numberColumn, shareColumn, SortedTable} from './table.js';

/** @param {Selected} selection @param {HotLoop} loop */
function loopCard({amountOf, shareOf}, loop) {
  const {section, source} = loop;
  return card(section.title, [
    make('strong', '', formatPercent(shareOf(amountOf(loop)), 1)),
    link(`code/${loop.function}`, 'See the code')],
  make('div', 'panes',
    make('table', 'fields', section.fields.map(({label, value}) =>
      make('tr', '', make('th', {scope: 'row'}, label), make('td', '', value)))),
    make('div', 'scroller',
      source.problem && make('p', 'remark faint', source.problem),
      make('table', 'listing', source.lines.map(({number, text, hot}) =>
        make('tr', hot ? 'hot' : '', make('td', 'number faint', String(number)),
          make('td', 'code', text)))))));
}

/** @param {Selected} selection */
export function loopsView(selection) {
  if (report.range) {
    return [make('p', 'empty', 'This page has the loops of the whole run only. For those of the ' +
      'range, give psprocess --loops with its --from and --to.')];
  }
  /** @type {(title: string, key: (loop: HotLoop) => string) => Column<HotLoop>} */
  const textColumn = (title, key) => ({title, kind: 'text', key, cell: key});
  /** @type {Column<HotLoop>[]} */
  const columns = [
    shareColumn('Share', (loop) => selection.shareOf(selection.amountOf(loop))),
    numberColumn('Samples', selection.samplesOf, formatCount),
    textColumn('Vectors', (loop) => loop.width),
    textColumn('It most likely', (loop) => loop.limit ? loop.limit.clause : ''),
    {title: 'Loop', kind: 'wide', key: (loop) => loop.label,
      cell: (loop) => functionLink(loop.function, loop.label)},
  ];
  return [card('Loops', [], new SortedTable('Loops', columns, report.hot_loops).element),
    ...report.hot_loops.map((loop) => loopCard(selection, loop))];
}
