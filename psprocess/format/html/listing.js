// A function's source and instructions, side by side, with their samples.
import {formatCount, formatMany, formatPercent, fraction, report} from './report.js';
import {button, card, make, printable, whenShown} from './elements.js';

/** Rows with no samples that are shown around one that has some. */
const LISTING_CONTEXT = 4;
/** A listing of no more rows is shown whole. */
const LISTING_SHORT = 80;

/**
 * A table's rows, with each long stretch that has no samples folded into a button.
 * @param {boolean[]} items Whether each has samples. @param {string} noun
 * @param {(place: number) => HTMLElement[]} rowsOf
 */
function foldedRows(items, noun, rowsOf) {
  const near = items.map(() => items.length <= LISTING_SHORT);
  items.forEach((item, place) => {
    if (item) {
      near.fill(true, Math.max(0, place - LISTING_CONTEXT), place + LISTING_CONTEXT + 1);
    }
  });
  const rowsIn = (/** @type {number} */ start, /** @type {number} */ end) =>
    make('tbody', '', items.slice(start, end).flatMap((_, offset) => rowsOf(start + offset)));
  const fold = (/** @type {number} */ start, /** @type {number} */ end) => {
    const folded = make('tbody', '', make('tr', 'fold', make('td', {colspan: '6'},
      button(`${formatMany(end - start, noun)} without samples`, () => {
        const rows = rowsIn(start, end);
        folded.replaceWith(rows);
        rows.tabIndex = -1;
        rows.focus({preventScroll: true});
      }, ''))));
    return folded;
  };
  const bodies = [];
  for (let start = 0, end = 0; start < items.length; start = end) {
    while (end < items.length && near[end] === near[start]) {
      end++;
    }
    bodies.push(near[start] || end - start <= LISTING_CONTEXT ?
      rowsIn(start, end) : fold(start, end));
  }
  return bodies;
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
    const hasLines = listing.sources.some(({file}) => file);
    this.element = make('div', 'panes',
      hasLines && this.pane('Source', listing.sources.flatMap((source) => this.source(source))),
      this.pane('Instructions', this.instructions(),
        listing.problem || !hasLines && 'No source is shown: the binary has no line information.'));
    whenShown(this.element, () => this.element.querySelectorAll('.pane').forEach((pane) => {
      const rows = [...pane.querySelectorAll('tr')].filter((row) => row.dataset.share);
      reveal(rows.sort((a, b) => Number(b.dataset.share) - Number(a.dataset.share))[0]);
    }));
  }

  /** @param {string} title @param {HTMLElement[]} contents @param {Content} [remark] */
  pane(title, contents, remark) {
    const columns = this.hasCalls ?
      'samples, share of the function, and with calls share of the total' :
      'samples, and share of the function';
    return card(title, [make('span', 'faint', columns)],
      remark && make('p', 'remark faint', remark),
      contents.length > 0 &&
        make('div', {class: 'pane', tabindex: '0', role: 'group', 'aria-label': title},
          make('table', 'listing', contents)));
  }

  /** @param {Weights} weights */
  share(weights) {
    return fraction(this.selection.amountOf(weights), this.selection.amountOf(this.listing));
  }

  /**
   * @param {Weights & {hot?: boolean}} item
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
    const row = make('tr', item.hot ? 'hot' : '',
      make('td', 'number', share > 0 && formatCount(this.selection.samplesOf(item))),
      make('td', 'number heat', text(share)),
      this.hasCalls && make('td', 'number with-calls', text(ofTotal)),
      make('td', 'number faint', Boolean(line) && button(String(line), () => this.mark(place, row),
        file === this.file || !this.file ? '' : 'inlined')),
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
   * Marks a source line and its instructions.
   * @param {string} place @param {Element} from
   */
  mark(place, from) {
    for (const pane of this.element.querySelectorAll('.pane')) {
      for (const row of pane.querySelectorAll('tr')) {
        row.classList.toggle('marked', row.dataset.place === place);
      }
      if (!pane.contains(from)) {
        reveal(pane.querySelector('.marked[data-share]') || pane.querySelector('.marked'));
      }
    }
  }

  /** @param {Source} source */
  source({file, problem, lines}) {
    const heading = make('tbody', '', make('tr', 'part', make('th', {colspan: '5'},
      file || 'No line information', problem && make('div', 'faint', problem))));
    const costs = lines.map(({number}) => this.lineCosts.get(`${file}:${number}`) || 0);
    const sampled = lines.map((line, place) => this.selection.amountOf(line) + costs[place] > 0);
    return [heading, ...foldedRows(sampled, 'line', (place) => {
      const line = lines[place];
      const row = this.row(line, file, line.number, [make('td', 'code', line.text)], costs[place]);
      row.classList.toggle('opens', place > 0 && lines[place - 1].number + 1 < line.number);
      return [row];
    })];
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
    return foldedRows(sampled, 'instruction', (place) => {
      const instruction = instructions[place];
      /** @type {Block | undefined} */
      const block = blockOf[place];
      const code = make('td', 'code', this.text(instruction),
        instruction.flow === 'indirect-jump' && make('span', 'badge', 'targets unknown'));
      const row = this.row(instruction, instruction.file || this.file, instruction.line,
        [make('td', 'faint', instruction.address), code], called[place]);
      if (!block) {
        return [row];
      }
      code.style.setProperty('--loops', String(block.loop === null ? 0 : loops[block.loop].depth));
      row.classList.toggle('opens', block.first === place);
      const opened = block.first !== place ? [] :
        loops.filter((loop) => blocks[loop.first_block] === block);
      return [...opened.map((loop) => this.loopHeading(loop)), row];
    });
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
