// The view of how an event spreads over ranks, threads, processes or hosts.
import {formatCount, formatGrowth, formatMany, formatPercent, fraction, largest, report}
  from './report.js';
import {card, functionLink, make, rangeBar, setContents, stretch, tile} from './elements.js';
import {numberColumn, tableCard} from './table.js';

/** Up to this many groups get a labelled bar each; more become the columns of a chart. */
const BALANCE_LABELLED = 24;

/** @param {Selected} selection */
function groupBars({balance: {groups, whole}, formatAmount}) {
  return make('div', 'bars', groups.flatMap((group, place) => [
    make('span', 'label', group.label),
    make('span', 'track',
      stretch(0, fraction(group.amount, whole.max), place === whole.max_group ? '' : 'cool'),
      stretch(fraction(whole.mean, whole.max), undefined, 'tick')),
    make('span', 'number', formatAmount(group.amount)),
  ]));
}

/** @param {string} tag @param {Record<string, string>} attributes */
function makeSvg(tag, attributes) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

/**
 * A column for each group. The outline keeps its width at any scale, so that one group in
 * thousands still shows when it is above or below its neighbours.
 * @param {Selected} selection
 */
function groupChart({balance: {by, groups, whole}, amountTitle, formatAmount}) {
  const y = (/** @type {number} */ amount) => (100 - 100 * fraction(amount, whole.max)).toFixed(2);
  const steps = groups.map((group) => `V${y(group.amount)}h1`).join('');
  const chart = makeSvg('svg', {viewBox: `0 0 ${groups.length} 100`, preserveAspectRatio: 'none',
    role: 'img', 'aria-label': `${amountTitle} of each ${by}; the figures are below`});
  chart.append(
    makeSvg('path', {class: 'area', d: `M0 100${steps}V100z`}),
    makeSvg('path', {class: 'outline', d: `M0 ${y(groups[0].amount)}${steps}`}),
    makeSvg('path', {class: 'mean', d: `M0 ${y(whole.mean)}H${groups.length}`}),
    makeSvg('path', {class: 'peak', d: `M${whole.max_group + 0.5} 100V0`}));
  const reading = make('strong');
  const read = (/** @type {Group} */ group) =>
    setContents(reading, [`${group.label}: ${formatAmount(group.amount)}`]);
  chart.addEventListener('mouseleave', () => read(groups[whole.max_group]));
  chart.addEventListener('mousemove', ({clientX}) => {
    const {left, width} = chart.getBoundingClientRect();
    const at = (/** @type {number} */ x) => Math.floor(groups.length * (x - left) / width);
    // A pixel may hold several groups; the pointer is most likely after the tallest.
    const start = Math.min(Math.max(0, at(clientX - 1)), groups.length - 1);
    read(groups.slice(start, Math.max(start, at(clientX + 1)) + 1)
      .sort((a, b) => b.amount - a.amount)[0]);
  });
  read(groups[whole.max_group]);
  return make('div', 'chart',
    make('div', 'scale', [whole.max, whole.max / 2, 0].map((amount) =>
      make('span', '', formatAmount(amount)))),
    chart,
    make('div', 'axis', make('span', '', groups[0].label), reading,
      make('span', '', groups[groups.length - 1].label)));
}

/** @param {Selected} selection */
function spreadsCard({balance: {groups, functions}, formatAmount}) {
  const scale = largest(functions.map((spread) => spread.max));
  const labelOf = (/** @type {Spread} */ spread) =>
    spread.function === null ? '(other)' : report.functions[spread.function].label;
  const holder = (/** @type {Spread} */ spread) => groups[spread.max_group].label;
  /** @type {Column<Spread>[]} */
  const columns = [
    numberColumn('Balance would save', (spread) => spread.max - spread.mean, formatAmount),
    {title: 'Range', kind: 'share', key: (spread) => spread.max - spread.min,
      cell: (spread) => rangeBar(spread, scale)},
    numberColumn('Min', (spread) => spread.min, formatAmount),
    numberColumn('Mean', (spread) => spread.mean, formatAmount),
    numberColumn('Max', (spread) => spread.max, formatAmount),
    {title: 'Max in', kind: 'text', key: holder, cell: holder},
    {title: 'Function', kind: 'wide', key: labelOf,
      cell: (spread) => functionLink(spread.function, labelOf(spread))},
  ];
  return tableCard('Uneven functions', columns, functions, 12);
}

/** @param {Selected} selection */
function groupsCard({balance: {by, groups, whole}, amountTitle, formatAmount}) {
  /** @type {Column<Group>[]} */
  const columns = [
    numberColumn(amountTitle, (group) => group.amount, formatAmount),
    numberColumn('From the mean', (group) => group.amount,
      (amount) => formatGrowth(whole.mean, amount)),
    numberColumn('Samples', (group) => group.samples, formatCount),
    {title: 'Name', kind: 'text', key: (group) => group.label, cell: (group) => group.label},
    {title: 'To see it alone', kind: 'wide', key: (group) => group.selector || '',
      cell: (group) => group.selector && make('span', 'name faint', `--only ${group.selector}`)},
  ];
  return tableCard(`Each ${by}`, columns, [...groups].sort((a, b) => b.amount - a.amount), 12);
}

/** @param {Selected} chosen */
export function balanceView(chosen) {
  const selection = chosen.withEvent(chosen.balance.event);
  const {event, balance: {by, groups, whole}, amountTitle, formatAmount} = selection;
  return [
    make('dl', 'tiles',
      tile('Least', formatAmount(whole.min), report.events[event].label),
      tile('Mean', formatAmount(whole.mean), `of ${formatMany(groups.length, by)}`),
      tile('Most', formatAmount(whole.max), groups[whole.max_group].label),
      tile('Balance would save', formatPercent(fraction(whole.max - whole.mean, whole.max), 1),
        `of the busiest ${by}`)),
    card(`${amountTitle} by ${by}`, [make('span', 'faint', 'the line marks the mean')],
      groups.length <= BALANCE_LABELLED ? groupBars(selection) : groupChart(selection)),
    spreadsCard(selection),
    groupsCard(selection),
  ];
}
