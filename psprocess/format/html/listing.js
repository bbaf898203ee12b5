// A function's source and instructions, side by side, with their samples.
import {formatCount, formatMany, formatPercent, fraction, report} from './report.js';
import {button, card, make, printable} from './elements.js';

/** Rows with no samples that are shown around one that has some. */
const LISTING_CONTEXT = 4;
/** A listing of no more rows is shown whole. */
const LISTING_SHORT = 80;

/**
 * A table's rows, with each long stretch that has no samples folded into a button.
 * @param {Selected} selection @param {Weights[]} items @param {string} noun
 * @param {(place: number) => HTMLElement[]} rowsOf
 */
function foldedRows(selection, items, noun, rowsOf) {
  const near = items.map(() => items.length <= LISTING_SHORT);
  items.forEach((item, place) => {
    if (selection.amountOf(item) > 0) {
      near.fill(true, Math.max(0, place - LISTING_CONTEXT), place + LISTING_CONTEXT + 1);
    }
  });
  const rowsIn = (/** @type {number} */ start, /** @type {number} */ end) =>
    make('tbody', '', items.slice(start, end).flatMap((_, offset) => rowsOf(start + offset)));
  const fold = (/** @type {number} */ start, /** @type {number} */ end) => {
    const folded = make('tbody', '', make('tr', 'fold', make('td', {colspan: '5'},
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
    const hasLines = listing.sources.some(({file}) => file);
    this.element = make('div', 'panes',
      hasLines && this.pane('Source', listing.sources.flatMap((source) => this.source(source))),
      this.pane('Instructions', this.instructions(),
        listing.problem || !hasLines && 'No source is shown: the binary has no line information.'));
    requestAnimationFrame(() => this.element.querySelectorAll('.pane').forEach((pane) => {
      const rows = [...pane.querySelectorAll('tr')].filter((row) => row.dataset.share);
      reveal(rows.sort((a, b) => Number(b.dataset.share) - Number(a.dataset.share))[0]);
    }));
  }

  /** @param {string} title @param {HTMLElement[]} contents @param {Content} [remark] */
  pane(title, contents, remark) {
    return card(title, [make('span', 'faint', 'samples, and share of the function')],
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
   */
  row(item, file, line, cells) {
    const share = this.share(item);
    const place = line ? `${file}:${line}` : '';
    /** @type {HTMLElement} */
    const row = make('tr', item.hot ? 'hot' : '',
      make('td', 'number', share > 0 && formatCount(this.selection.samplesOf(item))),
      make('td', 'number heat', share > 0 && (share < 0.001 ? '<0.1%' : formatPercent(share, 1))),
      make('td', 'number faint', Boolean(line) && button(String(line), () => this.mark(place, row),
        file === this.file || !this.file ? '' : 'inlined')),
      cells);
    row.dataset.place = place;
    row.title = printable(place);
    if (share > 0) {
      row.dataset.share = String(share);
      row.style.setProperty('--heat', String(Math.sqrt(share)));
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
    const heading = make('tbody', '', make('tr', 'part', make('th', {colspan: '4'},
      file || 'No line information', problem && make('div', 'faint', problem))));
    return [heading, ...foldedRows(this.selection, lines, 'line', (place) => {
      const line = lines[place];
      const row = this.row(line, file, line.number, [make('td', 'code', line.text)]);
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
    return foldedRows(this.selection, instructions, 'instruction', (place) => {
      const instruction = instructions[place];
      /** @type {Block | undefined} */
      const block = blockOf[place];
      const code = make('td', 'code', this.text(instruction),
        instruction.flow === 'indirect-jump' && make('span', 'badge', 'targets unknown'));
      const row = this.row(instruction, instruction.file || this.file, instruction.line,
        [make('td', 'faint', instruction.address), code]);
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
      make('td', {colspan: '3'},
        loop.depth > 1 ? `in this loop, ${loop.depth} deep` : 'in this loop'));
  }
}
