// The view of how an event spreads over ranks, threads, processes or hosts.
import {countWorkers, formatCount, formatGrowth, formatMany, formatPercent, fraction, largest,
  report} from './report.js';
import {card, functionLink, make, makeSvg, rangeBar, setContents, stretch, tile}
  from './elements.js';
import {ReportSelection} from './selection.js';
import {numberColumn, tableCard} from './table.js';

/** Up to this many groups get a labelled bar each; more become the columns of a chart. */
const BALANCE_LABELLED = 24;

/**
 * The groups without the helper threads, and the heaviest.
 * @param {Balance} balance
 */
function workers({groups, whole}) {
  return {groups: groups.filter((group) => !group.helper), heaviest: groups[whole.max_group]};
}

/** @param {Selected} selection */
function workTitle({balance: {work}, amountTitle}) {
  return work === 'all' ? amountTitle : work === 'useful' ? 'Useful work' : 'Time outside MPI';
}

/** @param {Selected} selection */
function groupBars({balance, balance: {whole}, formatAmount}) {
  const {groups, heaviest} = workers(balance);
  return make('div', 'bars', groups.flatMap((group) => [
    make('span', 'label', group.label),
    make('span', 'track',
      stretch(0, fraction(group.work, whole.max), group === heaviest ? '' : 'cool'),
      stretch(fraction(whole.mean, whole.max), undefined, 'tick')),
    make('span', 'number', formatAmount(group.work)),
  ]));
}

/**
 * The height of an amount in a chart.
 * @param {Selected} selection @param {number} amount
 */
function chartY({balance: {whole}}, amount) {
  return (100 - 100 * fraction(amount, whole.max)).toFixed(2);
}

/** @param {Selected} selection @param {number[]} amounts */
function chartSteps(selection, amounts) {
  return amounts.map((amount) => `V${chartY(selection, amount)}h1`).join('');
}

/**
 * A column for each amount, with a scale, and below them the ends and what is pointed at.
 * @param {Selected} selection
 * @param {{amounts: number[], outline: string, peak: number, peakText: string, ends: string[],
 *   describe: (columnAt: (pixels: number) => number) => string}} columns
 *   outline is a path. columnAt gives the column so many pixels to the right of the pointer.
 */
function columnChart(selection, {amounts, outline, peak, peakText, ends, describe}) {
  const {balance: {by, whole}, formatAmount} = selection;
  const count = amounts.length;
  const chart = makeSvg('svg', {viewBox: `0 0 ${count} 100`, preserveAspectRatio: 'none',
    role: 'img', 'aria-label': `${workTitle(selection)} of each ${by}; the figures are below`});
  chart.append(
    makeSvg('path', {class: 'area', d: `M0 100${chartSteps(selection, amounts)}V100z`}),
    makeSvg('path', {class: 'outline', d: outline}),
    makeSvg('path', {class: 'mean', d: `M0 ${chartY(selection, whole.mean)}H${count}`}),
    makeSvg('path', {class: 'peak', d: `M${peak + 0.5} 100V0`}));
  const reading = make('strong', '', peakText);
  chart.addEventListener('mouseleave', () => setContents(reading, [peakText]));
  chart.addEventListener('mousemove', ({clientX}) => {
    const {left, width} = chart.getBoundingClientRect();
    setContents(reading, [describe((pixels) =>
      Math.min(Math.max(0, Math.floor(count * (clientX + pixels - left) / width)), count - 1))]);
  });
  return make('div', 'chart',
    make('div', 'scale', [whole.max, whole.max / 2, 0].map((amount) =>
      make('span', '', formatAmount(amount)))),
    chart,
    make('div', 'axis', make('span', '', ends[0]), reading, make('span', '', ends[1])));
}

/**
 * A column for each group. The outline keeps its width at any scale, so that one group in
 * thousands still shows when it is above or below its neighbours.
 * @param {Selected} selection
 */
function groupChart(selection) {
  const {groups, heaviest} = workers(selection.balance);
  const amounts = groups.map((group) => group.work);
  const text = (/** @type {Group} */ group) =>
    `${group.label}: ${selection.formatAmount(group.work)}`;
  return columnChart(selection, {
    amounts,
    outline: `M0 ${chartY(selection, amounts[0])}${chartSteps(selection, amounts)}`,
    peak: groups.indexOf(heaviest),
    peakText: text(heaviest),
    ends: [groups[0].label, groups[groups.length - 1].label],
    // A pixel may hold several groups; the pointer is most likely after the tallest.
    describe: (columnAt) =>
      text(groups.slice(columnAt(-1), columnAt(1) + 1).sort((a, b) => b.work - a.work)[0]),
  });
}

/**
 * The same for groups that are too many to list. A column spans its groups' least and most.
 * @param {Selected} selection @param {Outline} outline
 */
function outlineChart(selection, {bins}) {
  const {balance: {whole}, formatAmount} = selection;
  return columnChart(selection, {
    amounts: bins.map((bin) => bin.mean),
    outline: bins.map(({min, max}, place) =>
      `M${place + 0.5} ${chartY(selection, min)}V${chartY(selection, max)}`).join(''),
    peak: bins.findIndex((bin) => bin.max === whole.max),
    peakText: `${whole.max_in}: ${formatAmount(whole.max)}`,
    ends: [bins[0].first, bins[bins.length - 1].last],
    describe: (columnAt) => {
      const bin = bins[columnAt(0)];
      return `${bin.first} to ${bin.last}: from ${formatAmount(bin.min)} (${bin.min_in}) ` +
        `to ${formatAmount(bin.max)} (${bin.max_in})`;
    },
  });
}

/** @param {Selected} selection @param {Outline} outline */
function percentilesFooter({formatAmount}, {percentiles}) {
  return make('footer', '', make('span', '', 'Percentiles: ',
    percentiles.map(({percent, work}) => `${percent}% ${formatAmount(work)}`).join(' · ')));
}

/** @param {Selected} selection */
function spreadsCard({balance: {groups, functions}, formatAmount}) {
  const scale = largest(functions.map((spread) => spread.max));
  const labelOf = (/** @type {Spread} */ spread) =>
    spread.function === null ? '(other)' : report.functions[spread.function].label;
  const holder = (/** @type {Spread} */ spread) => spread.max_in || groups[spread.max_group].label;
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
function groupsCard(selection) {
  const {balance: {by, groups, whole, outline}, formatAmount} = selection;
  /** @type {Column<Group>[]} */
  const columns = [
    numberColumn(workTitle(selection), (group) => group.work, formatAmount),
    {title: 'From the mean', key: (group) => group.work,
      cell: (group) => !group.helper && formatGrowth(whole.mean, group.work)},
    numberColumn('Samples', (group) => group.samples, formatCount),
    {title: 'Name', kind: 'text', isName: true, key: (group) => group.label,
      cell: (group) => group.label},
    {title: 'To see it alone', kind: 'wide', key: (group) => group.selector || '',
      cell: (group) => group.selector && make('span', 'name faint', `--only ${group.selector}`)},
  ];
  return tableCard(outline ? 'The heaviest and the lightest' : `Each ${by}`, columns,
    [...groups].sort((a, b) => b.work - a.work), 12);
}

/**
 * All the groups in one picture.
 * @param {Selected} chosen
 */
export function balanceCard(chosen) {
  const selection = new ReportSelection(chosen.balance.event);
  const {balance, balance: {outline}} = selection;
  return card(`${workTitle(selection)} by ${balance.by}`,
    [make('span', 'faint', 'the line marks the mean')],
    outline ? outlineChart(selection, outline) :
      countWorkers(balance) <= BALANCE_LABELLED ? groupBars(selection) :
        groupChart(selection),
    outline && percentilesFooter(selection, outline));
}

/** @param {Selected} chosen */
export function balanceView(chosen) {
  if (report.balances.length === 0) {
    return [make('p', 'empty', 'This page has the balance of the whole run only. For that of ' +
      'this range, give psprocess its --from and --to.')];
  }
  const selection = new ReportSelection(chosen.balance.event);
  const {event, balance: {by, whole}, formatAmount} = selection;
  const {heaviest} = workers(selection.balance);
  // Programs do different jobs, which no balance would even out.
  const canBalance = by !== 'program';
  return [
    make('dl', 'tiles',
      tile('Least', formatAmount(whole.min), report.events[event].label),
      tile('Mean', formatAmount(whole.mean),
        `of ${formatMany(countWorkers(selection.balance), by)}`),
      tile('Most', formatAmount(whole.max), heaviest.label),
      canBalance && tile('Balance would save',
        formatPercent(fraction(whole.max - whole.mean, whole.max), 1), `of the busiest ${by}`)),
    balanceCard(selection),
    canBalance && spreadsCard(selection),
    groupsCard(selection),
  ];
}
