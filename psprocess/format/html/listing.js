// A function's source and instructions, side by side, with their samples.
import {formatCount, formatMany, formatPercent, fraction, largest, report} from './report.js';
import {address} from './address.js';
import {button, card, make, printable, whenShown} from './elements.js';

/** Rows with no samples that are shown around one that has some. */
const LISTING_CONTEXT = 4;
/** A listing of no more rows is shown whole. */
const LISTING_SHORT = 80;
/** Rows with this much of their function stand out, as does the heaviest. */
const LISTING_HOT_SHARE = 0.1;

/**
 * A pane is one tab stop, and the arrow keys go to its buttons.
 * @param {string} label @param {() => void} act
 */
function paneButton(label, act, className = '') {
  const element = button(label, act, className);
  element.tabIndex = -1;
  return element;
}

/** @param {HTMLElement} pane @param {KeyboardEvent} event */
function moveInPane(pane, event) {
  const step = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
  if (!step || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  const buttons = [...pane.querySelectorAll('button')];
  const place = buttons.findIndex((each) => each === event.target);
  const inView = place >= 0 ? [] :
    buttons.filter((each) => each.getBoundingClientRect().top >= pane.getBoundingClientRect().top);
  const next = place >= 0 ? buttons[place + step] :
    inView.find((each) => each.closest('.marked')) || inView[0];
  if (next) {
    event.preventDefault();
    next.focus();
  }
}

/**
 * A table's rows, with each long stretch that has no samples folded into a button.
 * @param {boolean[]} items Whether each has samples. @param {string} noun
 * @param {(place: number) => HTMLElement[]} rowsOf
 * @param {string} key Under which the address lists a row of each fold that was opened.
 * @returns {{bodies: HTMLElement[], unfold: (place: number) => void}}
 */
function foldedRows(items, noun, rowsOf, key) {
  const near = items.map(() => items.length <= LISTING_SHORT);
  items.forEach((item, place) => {
    if (item) {
      near.fill(true, Math.max(0, place - LISTING_CONTEXT), place + LISTING_CONTEXT + 1);
    }
  });
  const rowsIn = (/** @type {number} */ start, /** @type {number} */ end) =>
    make('tbody', '', items.slice(start, end).flatMap((_, offset) => rowsOf(start + offset)));
  /** @type {{start: number, end: number, body: HTMLElement}[]} */
  const folds = [];
  const unfold = (/** @type {number} */ place) => {
    const found = folds.find(({start, end}) => start <= place && place < end);
    if (found && found.body.isConnected) {
      address.amend({[key]: [...address.indexes(key), place]});
      found.body.replaceWith(rowsIn(found.start, found.end));
    }
  };
  const fold = (/** @type {number} */ start, /** @type {number} */ end) => {
    const body = make('tbody', '', make('tr', 'fold', make('td', {colspan: '6'},
      paneButton(`${formatMany(end - start, noun)} without samples`, () => {
        const table = body.parentElement;
        const index = table ? [...table.children].indexOf(body) : 0;
        unfold(start);
        const next = table &&
          (table.children[index].querySelector('button') || table.parentElement);
        if (next) {
          next.focus({preventScroll: true});
        }
      }))));
    folds.push({start, end, body});
    return body;
  };
  const opened = address.indexes(key);
  const bodies = [];
  for (let start = 0, end = 0; start < items.length; start = end) {
    while (end < items.length && near[end] === near[start]) {
      end++;
    }
    bodies.push(near[start] || end - start <= LISTING_CONTEXT ||
      opened.some((place) => start <= place && place < end) ?
      rowsIn(start, end) : fold(start, end));
  }
  return {bodies, unfold};
}

/**
 * Scrolls a pane, and not the page, to one of its rows.
 * @param {?Element} row
 */
function reveal(row) {
  const pane = row && row.closest('.pane');
  if (row && pane) {
    pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top -
      pane.clientHeight / 3;
  }
}

/** The marked line is in the address, as "line", and "file" if that is not the function's. */
export class ListingPanes {
  /** @param {Selected} selection @param {Listing} listing */
  constructor(selection, listing) {
    this.selection = selection;
    this.listing = listing;
    this.file = report.functions[listing.function].file;
    const costs = listing.line_costs || [];
    this.hasCalls = costs.some((cost) => cost.function !== undefined);
    /** With all that they inline and call. */
    this.lineCosts = new Map(!this.hasCalls ? [] :
      costs.filter((cost) => cost.function === undefined).map((cost) =>
        [`${cost.file}:${cost.line}`, selection.amountOf({amount: cost.inclusive_amount})]));
    /** @type {((place: string) => void)[]} For each source, what brings a line out of its fold. */
    this.unfolders = [];
    const {sources} = listing;
    const hasLines = sources.some(({file}) => file);
    const hotLine = this.hotAmount(sources.flatMap(({lines}) => lines));
    this.element = make('div', 'panes',
      hasLines && this.pane('Source',
        sources.flatMap((source, place) => this.source(source, place, hotLine)), this.problem()),
      this.pane('Instructions', this.instructions(),
        listing.problem || !hasLines && 'No source is shown: the binary has no line information.'));
    whenShown(this.element, () => {
      for (const pane of this.element.querySelectorAll('.pane')) {
        const rows = [...pane.querySelectorAll('tr')].filter((row) => row.dataset.share);
        reveal(rows.sort((a, b) => Number(b.dataset.share) - Number(a.dataset.share))[0]);
      }
      this.showMark(null);
    });
  }

  /** Why source is missing or doubtful. It stands above the pane, so cannot scroll out of view. */
  problem() {
    const {amountOf} = this.selection;
    const weight = (/** @type {Source} */ {file, lines}) => file === address.get('file') ?
      Infinity : largest(lines.map(amountOf));
    const [first, ...others] = this.listing.sources.filter(({problem}) => problem)
      .sort((a, b) => weight(b) - weight(a));
    return first && [first.problem,
      others.length > 0 && `See also the headings of ${formatMany(others.length, 'other file')}.`,
    ].filter(Boolean).join(' ');
  }

  /**
   * The least amount of a row that stands out.
   * @param {Weights[]} rows
   */
  hotAmount(rows) {
    const amounts = rows.map(this.selection.amountOf);
    return Math.min(largest(amounts), LISTING_HOT_SHARE * amounts.reduce((a, b) => a + b, 0)) ||
      Infinity;
  }

  /** @param {string} title @param {HTMLElement[]} contents @param {Content} [remark] */
  pane(title, contents, remark) {
    const columns = this.hasCalls ?
      'samples, share of the function, and with calls share of the total' :
      'samples, and share of the function';
    const pane = make('div', {class: 'pane', tabindex: '0', role: 'group', 'aria-label': title},
      make('table', 'listing', contents));
    pane.addEventListener('keydown', (event) => moveInPane(pane, event));
    return card(title, [make('span', 'faint', columns)],
      remark && make('p', 'remark faint', remark), contents.length > 0 && pane);
  }

  /** @param {Weights} weights */
  share(weights) {
    return fraction(this.selection.amountOf(weights), this.selection.amountOf(this.listing));
  }

  /**
   * @param {Weights} item
   * @param {?string} file @param {number | undefined} line @param {HTMLElement[]} cells
   * @param {number} inclusive The amount with all that it calls.
   */
  row(item, file, line, cells, inclusive) {
    const share = this.share(item);
    const ofTotal = this.selection.shareOf(inclusive);
    const text = (/** @type {number} */ part) =>
      part > 0 && (part < 0.001 ? '<0.1%' : formatPercent(part, 1));
    const place = line ? `${file}:${line}` : '';
    /** @type {HTMLElement} */
    const row = make('tr', '',
      make('td', 'number', share > 0 && formatCount(this.selection.samplesOf(item))),
      make('td', 'number heat', text(share)),
      this.hasCalls && make('td', 'number with-calls', text(ofTotal)),
      make('td', 'number faint', Boolean(line) && paneButton(String(line), () => {
        address.record({line: Number(line), file: file === this.file ? null : file});
        this.showMark(row);
      }, file === this.file || !this.file ? '' : 'inlined')),
      cells);
    row.dataset.place = place;
    row.title = printable(place);
    if (share > 0 || ofTotal > 0) {
      row.dataset.share = String(ofTotal || this.selection.shareOf(this.selection.amountOf(item)));
      row.style.setProperty('--heat', String(Math.sqrt(share)));
      row.style.setProperty('--calls', String(Math.sqrt(ofTotal)));
    }
    return row;
  }

  /**
   * Marks a source line and its instructions, and scrolls to them.
   * @param {?Element} from The row that was clicked, whose pane stays as it is.
   */
  showMark(from) {
    const place = `${address.get('file') || this.file}:${address.get('line')}`;
    this.unfolders.forEach((unfold) => unfold(place));
    for (const pane of this.element.querySelectorAll('.pane')) {
      for (const row of pane.querySelectorAll('tr')) {
        row.classList.toggle('marked', row.dataset.place === place);
      }
      if (!pane.contains(from)) {
        reveal(pane.querySelector('.marked[data-share]') || pane.querySelector('.marked'));
      }
    }
  }

  /** @param {Source} source @param {number} index Among the sources. @param {number} hotAmount */
  source({file, problem, lines}, index, hotAmount) {
    const heading = make('tbody', '', make('tr', 'part', make('th', {colspan: '5'},
      file || 'No line information',
      this.listing.sources.length > 1 && problem && make('div', 'faint', problem))));
    const costs = lines.map(({number}) => this.lineCosts.get(`${file}:${number}`) || 0);
    const sampled = lines.map((line, place) => this.selection.amountOf(line) + costs[place] > 0);
    const {bodies, unfold} = foldedRows(sampled, 'line', (place) => {
      const line = lines[place];
      const row = this.row(line, file, line.number, [make('td', 'code', line.text)], costs[place]);
      row.classList.toggle('opens', place > 0 && lines[place - 1].number + 1 < line.number);
      row.classList.toggle('hot', this.selection.amountOf(line) >= hotAmount);
      return [row];
    }, `code.lines${index}`);
    this.unfolders.push((place) =>
      unfold(lines.findIndex(({number}) => `${file}:${number}` === place)));
    return [heading, ...bodies];
  }

  /**
   * A jump within the function shows the address, which is short and can be found in the pane.
   * @param {Instruction} instruction
   */
  text({text, target}) {
    const start = text.lastIndexOf(` ${report.functions[this.listing.function].label}+0x`);
    return target && start > 0 ? `${text.slice(0, start)} ${target}` : text;
  }

  instructions() {
    const {instructions, blocks, loops} = this.listing;
    const blockOf = blocks.flatMap((block) => Array(block.count).fill(block));
    const {amountOf} = this.selection;
    const called = instructions.map((instruction) => amountOf(instruction.called || {}));
    const sampled = instructions.map((each, place) => amountOf(each) + called[place] > 0);
    const hotAmount = this.hotAmount(instructions);
    return foldedRows(sampled, 'instruction', (place) => {
      const instruction = instructions[place];
      /** @type {Block | undefined} */
      const block = blockOf[place];
      const code = make('td', 'code', this.text(instruction),
        instruction.flow === 'indirect-jump' && make('span', 'badge', 'targets unknown'));
      const row = this.row(instruction, instruction.file || this.file, instruction.line,
        [make('td', 'faint', instruction.address), code], called[place]);
      row.classList.toggle('hot', amountOf(instruction) >= hotAmount);
      if (!block) {
        return [row];
      }
      code.style.setProperty('--loops', String(block.loop === null ? 0 : loops[block.loop].depth));
      row.classList.toggle('opens', block.first === place);
      const opened = block.first !== place ? [] :
        loops.filter((loop) => blocks[loop.first_block] === block);
      return [...opened.map((loop) => this.loopHeading(loop)), row];
    }, 'code.instructions').bodies;
  }

  /** @param {Loop} loop */
  loopHeading(loop) {
    return make('tr', 'loop',
      make('td', 'number', formatCount(this.selection.samplesOf(loop))),
      make('td', 'number', formatPercent(this.share(loop), 1)),
      make('td', {colspan: '4'},
        loop.depth > 1 ? `in this loop, ${loop.depth} deep` : 'in this loop'));
  }
}
