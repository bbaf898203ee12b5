// The view of how an event spreads over ranks, threads, processes or hosts.

/** Up to this many groups get a labelled bar each; more become the columns of a chart. */
const BALANCE_LABELLED = 24;

/** @param {number} amount */
function formatSpread(amount) {
  return formatAmount(amount, chosenBalance().event);
}

/** @param {Balance} balance */
function groupBars({groups, whole}) {
  return make('div', 'bars', groups.flatMap((group, place) => [
    make('span', 'label', group.label),
    make('span', 'track',
      stretch(0, fraction(group.amount, whole.max), place === whole.max_group ? '' : 'cool'),
      stretch(fraction(whole.mean, whole.max), undefined, 'tick')),
    make('span', 'number', formatSpread(group.amount)),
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
 * @param {Balance} balance
 */
function groupChart({event, by, groups, whole}) {
  const y = (/** @type {number} */ amount) => (100 - 100 * fraction(amount, whole.max)).toFixed(2);
  const steps = groups.map((group) => `V${y(group.amount)}h1`).join('');
  const chart = makeSvg('svg', {viewBox: `0 0 ${groups.length} 100`, preserveAspectRatio: 'none',
    role: 'img', 'aria-label': `${amountTitle(event)} of each ${by}; the figures are below`});
  chart.append(
    makeSvg('path', {class: 'area', d: `M0 100${steps}V100z`}),
    makeSvg('path', {class: 'outline', d: `M0 ${y(groups[0].amount)}${steps}`}),
    makeSvg('path', {class: 'mean', d: `M0 ${y(whole.mean)}H${groups.length}`}),
    makeSvg('path', {class: 'peak', d: `M${whole.max_group + 0.5} 100V0`}));
  const reading = make('strong');
  const read = (/** @type {Group} */ group) =>
    setContents(reading, [`${group.label}: ${formatSpread(group.amount)}`]);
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
      make('span', '', formatSpread(amount)))),
    chart,
    make('div', 'axis', make('span', '', groups[0].label), reading,
      make('span', '', groups[groups.length - 1].label)));
}

/** @param {Balance} balance */
function spreadsCard({groups, functions}) {
  const scale = largest(functions.map((spread) => spread.max));
  const labelOf = (/** @type {Spread} */ spread) =>
    spread.function === null ? '(other)' : report.functions[spread.function].label;
  const holder = (/** @type {Spread} */ spread) => groups[spread.max_group].label;
  /** @type {Column<Spread>[]} */
  const columns = [
    numberColumn('Balance would save', (spread) => spread.max - spread.mean, formatSpread),
    {title: 'Range', kind: 'share', key: (spread) => spread.max - spread.min,
      cell: (spread) => rangeBar(spread, scale)},
    numberColumn('Min', (spread) => spread.min, formatSpread),
    numberColumn('Mean', (spread) => spread.mean, formatSpread),
    numberColumn('Max', (spread) => spread.max, formatSpread),
    {title: 'Max in', kind: 'text', key: holder, cell: holder},
    {title: 'Function', kind: 'wide', key: labelOf,
      cell: (spread) => functionLink(spread.function, labelOf(spread))},
  ];
  return tableCard('Uneven functions', columns, functions, 12);
}

/** @param {Balance} balance */
function groupsCard({event, by, groups, whole}) {
  /** @type {Column<Group>[]} */
  const columns = [
    numberColumn(amountTitle(event), (group) => group.amount, formatSpread),
    numberColumn('From the mean', (group) => group.amount,
      (amount) => formatGrowth(whole.mean, amount)),
    numberColumn('Samples', (group) => group.samples, formatCount),
    {title: 'Name', kind: 'text', key: (group) => group.label, cell: (group) => group.label},
    {title: 'To see it alone', kind: 'wide', key: (group) => group.selector || '',
      cell: (group) => group.selector && make('span', 'name faint', `--only ${group.selector}`)},
  ];
  return tableCard(`Each ${by}`, columns, [...groups].sort((a, b) => b.amount - a.amount), 12);
}

function balanceView() {
  const balance = chosenBalance();
  const {event, by, groups, whole} = balance;
  return [
    make('dl', 'tiles',
      tile('Least', formatSpread(whole.min), report.events[event].label),
      tile('Mean', formatSpread(whole.mean), `of ${formatMany(groups.length, by)}`),
      tile('Most', formatSpread(whole.max), groups[whole.max_group].label),
      tile('Balance would save', formatPercent(fraction(whole.max - whole.mean, whole.max), 1),
        `of the busiest ${by}`)),
    card(`${amountTitle(event)} by ${by}`, [make('span', 'faint', 'the line marks the mean')],
      groups.length <= BALANCE_LABELLED ? groupBars(balance) : groupChart(balance)),
    spreadsCard(balance),
    groupsCard(balance),
  ];
}
