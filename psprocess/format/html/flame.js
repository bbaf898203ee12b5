// The flame graph. It grows downwards, and its canvas holds only the rows that are in view.
import {foldingRemark, formatGrowth, formatMany, formatPercent, fraction, pageData, report,
  wholeReport} from './report.js';
import {address} from './address.js';
import {button, card, functionLink, make, MODULE_HUES, moduleHue, moduleTag, printable, searchBox,
  searchMatcher, setContents, switcher, whenShown} from './elements.js';
import {Forest, frameNames, lacksCallersOnOneSide} from './forest.js';
import {layOutFrames, sumOfFrames} from './flame_layout.js';
import {StackShape} from './shape.js';

const FLAME_ROW_HEIGHT = 22;

/**
 * A number from -1 to 1 that follows the text, to set neighbours apart.
 * @param {string} text
 */
function jitter(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) {
    hash = (hash * 31 + text.charCodeAt(i)) % 1009;
  }
  return hash / 504 - 1;
}

/**
 * How far frames changed, from -1 (gone) to 1 (new). Only what the table of functions calls real
 * counts, and only in the direction in which it says so.
 * @param {Frame[]} frames
 */
function realChange(frames) {
  const change = frames.reduce((sum, {real: [grown, fallen]}) =>
    sum + Math.max(0, grown) + Math.min(0, fallen), 0);
  const share = fraction(change,
    Math.max(sumOfFrames(frames, 'amount'), sumOfFrames(frames, 'base')));
  // Means over runs leave rounding errors.
  return Math.abs(share) < 1e-9 ? 0 : share;
}

/**
 * In the address, "zoom" and "frame" are the paths to the zoomed and the selected frame, and
 * "ranks" says which of the zoomed frame's children fill the width.
 */
export class FlameGraph {
  /** @param {Selected} selection */
  constructor(selection) {
    this.selection = selection;
    this.shape = new StackShape(frameNames(selection.comparison), () => this.reshape());
    this.forest = new Forest(selection, this.shape.current);
    this.comparison = selection.comparison;
    this.showsBase = false;
    this.root = Forest.frame(-1, null);
    this.zoomed = this.root;
    this.selected = this.root;
    /** @type {?boolean[]} For each name, whether the search matches it. */
    this.wanted = null;
    /** @type {Box[][]} */
    this.rows = [];
    this.canvas = make('canvas');
    this.sheet = make('div', '', this.canvas);
    this.viewport = make('div', {class: 'flame', tabindex: '0', role: 'application',
      'aria-label': 'Flame graph. Arrows move, Enter zooms, Escape resets, F focuses, ' +
        'H hides, C opens the code.'},
    this.sheet);
    this.found = make('span', {class: 'found', role: 'status'});
    this.detail = make('div', {class: 'flame-detail', role: 'status'});
    this.reset = button('Reset zoom', () => {
      this.zoom(this.root);
      this.viewport.focus();
    });
    this.listen();
    this.element = card(this.comparison ? 'Differential flame graph' : 'Flame graph', this.tools(),
      lacksCallersOnOneSide() && make('p', 'remark faint',
        `The ${report.has_stacks ? 'base has' : 'new runs have'} no stacks, so callers are left ` +
        'out. Record both sides with psrun -g to compare them.'),
      foldingRemark() && make('p', 'remark faint', foldingRemark()),
      this.viewport, this.detail, this.shape.element, make('footer', '', this.legend(),
        make('span', 'keys',
          'Click or Enter zooms · arrows move · Esc resets · F focuses · H hides · C opens code')));
    whenShown(this.element, () => this.load());
  }

  get isInverted() {
    const direction = address.get('direction');
    return direction ? direction === 'inverted' : Boolean(wholeReport.inverted_tree);
  }

  /** @returns {Measure} */
  get measure() {
    return this.comparison && this.showsBase ? 'base' : 'amount';
  }

  /** Shows the frames that the address names. */
  load() {
    this.showsBase = address.get('widths') === 'base';
    this.root = this.forest.root(this.isInverted);
    this.zoomed = this.forest.follow(this.root, address.indexes('zoom'));
    while (this.zoomed.parent && this.zoomed[this.measure] === 0) {
      this.zoomed = this.zoomed.parent;
    }
    this.reset.hidden = this.zoomed === this.root && !address.get('ranks');
    this.layOut();
    this.search();
    this.highlight(address.get('frame') ?
      this.forest.follow(this.root, address.indexes('frame')) : this.zoomed);
  }

  /** @param {Choices} changes */
  choose(changes) {
    address.record({ranks: null, frame: null, ...changes});
    this.load();
  }

  reshape() {
    this.forest = new Forest(this.selection, this.shape.current);
    this.load();
    // The button that was pressed may be gone, or disabled.
    if (!this.shape.element.querySelector(':focus:enabled')) {
      this.viewport.focus({preventScroll: true});
    }
  }

  tools() {
    return [
      this.found,
      this.reset,
      this.comparison && switcher('Widths', ['New widths', 'Base widths'],
        (choice) => this.choose({widths: choice ? 'base' : null}),
        Number(address.get('widths') === 'base')),
      report.has_stacks && !lacksCallersOnOneSide() && switcher('Direction',
        ['Top down', 'Inverted'],
        (choice) => this.choose({direction: choice ? 'inverted' : 'top-down', zoom: null}),
        Number(this.isInverted)),
      searchBox('Find a function', 'search', () => this.search()),
    ];
  }

  legend() {
    const key = (/** @type {string} */ tone, /** @type {string} */ text) =>
      make('span', 'module', make('i', `swatch ${tone}`), text);
    return make('span', 'legend', this.comparison ?
      [key('worse', 'it or its callees really grew'), key('better', 'really fell'),
        key('', 'within noise')] :
      [...[...MODULE_HUES.keys()].map((module) => moduleTag(module)),
        this.forest.inlined.includes(1) && make('span', '', 'fainter frames are inlined')]);
  }

  listen() {
    const {viewport, canvas} = this;
    new ResizeObserver(() => requestAnimationFrame(() => this.layOut())).observe(viewport);
    viewport.addEventListener('scroll', () => this.draw());
    viewport.addEventListener('keydown', (event) => this.press(event));
    canvas.addEventListener('mouseleave', () => this.describe(this.selected));
    canvas.addEventListener('mousemove', (event) => {
      const box = this.boxAt(event);
      canvas.style.cursor = box ? 'pointer' : '';
      this.describe(box ? box.frame : this.selected);
    });
    canvas.addEventListener('click', (event) => {
      const box = this.boxAt(event);
      if (box) {
        this.zoom(box.frame);
      }
    });
  }

  /** @param {MouseEvent} event */
  boxAt({offsetX: x, offsetY: y}) {
    const row = this.rows[Math.floor((y + this.viewport.scrollTop) / FLAME_ROW_HEIGHT)] || [];
    return row.find(({left, width}) => x >= left && x < left + width);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const {selected} = this;
    const row = this.rows[selected.depth] || [];
    const place = row.findIndex(({frame}) => frame === selected);
    const select = (/** @type {Box | undefined} */ box) => box && this.select(box.frame);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.select(selected.parent || selected),
      ArrowDown: () =>
        select((this.rows[selected.depth + 1] || []).find(({frame}) => frame.parent === selected)),
      ArrowLeft: () => select(row[place - 1]),
      ArrowRight: () => select(row[place + 1]),
      Enter: () => this.zoom(selected),
      Escape: () => this.zoom(this.root),
      f: () => this.shape.focus(),
      h: () => this.shape.hide(),
      c: () => {
        if (report.functions[selected.name] && !this.bundleOf(selected)) {
          address.navigate(`code/${selected.name}`);
        }
      },
    };
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  /** @param {Frame} frame */
  zoom(frame) {
    const bundle = this.bundleOf(frame);
    this.choose(bundle && frame.parent ? {zoom: Forest.path(frame.parent),
      ranks: [bundle.start, bundle.start + bundle.frames.length]} : {zoom: Forest.path(frame)});
  }

  /**
   * A bundle is selected by its first frame.
   * @param {Frame} frame
   */
  bundleOf(frame) {
    const box = (this.rows[frame.depth] || []).find((each) => each.frame === frame);
    return box && box.bundle;
  }

  /** @param {Frame} frame */
  select(frame) {
    const path = frame.parent ? Forest.path(frame) : 'all';
    address.amend({frame: frame === this.zoomed ? null : path});
    this.highlight(frame);
  }

  /** @param {Frame} frame */
  highlight(frame) {
    const {viewport} = this;
    const top = frame.depth * FLAME_ROW_HEIGHT;
    this.selected = frame;
    this.shape.select(this.bundleOf(frame) ? -1 : frame.name);
    viewport.scrollTop = Math.min(top,
      Math.max(viewport.scrollTop, top + FLAME_ROW_HEIGHT - viewport.clientHeight));
    this.describe(frame);
    this.draw();
  }

  search() {
    const matches = searchMatcher('search');
    const wanted = matches && this.forest.keys.map(matches);
    const amount = wanted && this.forest.amountUnder(wanted, this.measure === 'base');
    this.wanted = wanted;
    this.found.textContent = amount === null ? '' :
      `${formatPercent(fraction(amount, this.root[this.measure]))} matches`;
    this.draw();
  }

  /** @param {Frame} frame */
  label(frame) {
    return frame.parent ? this.forest.keys[frame.name] : 'all';
  }

  /** @param {Frame} frame */
  describe(frame) {
    const {formatAmount, shareOf} = this.selection;
    const bundle = this.bundleOf(frame);
    const frames = bundle ? bundle.frames : [frame];
    const [amount, base] = [sumOfFrames(frames, 'amount'), sumOfFrames(frames, 'base')];
    const routine = report.functions[frame.name];
    const figures = this.comparison ?
      [formatGrowth(base, amount), `${formatAmount(base)} → ${formatAmount(amount)}`] :
      [formatPercent(shareOf(amount)), formatAmount(amount)];
    setContents(this.detail, [make('strong', '', figures[0]), make('span', '', figures[1]),
      ...bundle ? [make('span', 'name', formatMany(frames.length, 'function'))] : [
        functionLink(routine && frame.name, this.label(frame)),
        ...this.remarks(frame).map((remark) => make('span', 'badge', remark)),
        routine && moduleTag(routine.module)]]);
  }

  /**
   * How the frame's function stands in the tables.
   * @param {Frame} frame
   */
  remarks(frame) {
    const {keys, row, verdicts} = this.forest;
    const holders = new Set(frame.inlined ? frame.nodes.map((node) => keys[row[node]]) : []);
    if (frame.inlined && !pageData.counts_inlined) {
      return [`inlined: the tables count it in ${
        holders.size === 1 ? shorten(this.forest.routines[row[frame.nodes[0]]], 40) : 'callers'}`];
    }
    const {self = 0, inclusive = 0} = verdicts.get(keys[frame.name]) || {};
    const word = (/** @type {number} */ verdict) => ['fell', 'noise', 'grew'][verdict + 1];
    return [...frame.inlined ? ['inlined'] : [], ...this.comparison && frame.parent ?
      [`self: ${word(self)}`, `inclusive: ${word(inclusive)}`] : []];
  }

  layOut() {
    this.rows = layOutFrames(this.forest, this.zoomed, address.indexes('ranks'), this.measure,
      this.viewport.clientWidth);
    this.sheet.style.height = `${this.rows.length * FLAME_ROW_HEIGHT}px`;
    this.draw();
  }

  /** @param {Box} box @param {number} lightness Of the theme's frames, in percent. */
  colour({frame, bundle}, lightness) {
    const {wanted, comparison} = this;
    const frames = bundle ? bundle.frames : [frame];
    const isDark = lightness < 50;
    const paler = (/** @type {number} */ by) => lightness + (isDark ? -by : by);
    const grey = `hsl(220 8% ${paler(10)}%)`;
    if (wanted) {
      return frames.some(({name}) => wanted[name]) ? `hsl(292 72% ${paler(0)}%)` : grey;
    }
    if (comparison) {
      const change = frame.parent ? realChange(frames) : Number(comparison.total.real) *
        fraction(frame.amount - frame.base, Math.max(frame.amount, frame.base));
      return change === 0 ? grey :
        `hsl(${change > 0 ? 6 : 208} ${isDark ? 60 : 88}% ${paler(12 - 20 * Math.abs(change))}%)`;
    }
    const routine = report.functions[frame.name];
    const hue = routine && !bundle ? moduleHue(routine.module) : undefined;
    const shift = jitter(this.label(frame));
    return hue === undefined ? grey : `hsl(${hue + 6 * shift} ${
      (isDark ? 70 : 86) - (hue > 60 ? 20 : 0)}% ${paler(2 * shift + (frame.inlined ? 8 : 0))}%)`;
  }

  draw() {
    const {canvas, viewport} = this;
    const pen = canvas.getContext('2d');
    if (!pen || !viewport.isConnected) {
      return;
    }
    const style = getComputedStyle(viewport);
    const lightness = Number(style.getPropertyValue('--frame-lightness'));
    const {clientWidth, clientHeight, scrollTop} = viewport;
    canvas.width = clientWidth * devicePixelRatio;
    canvas.height = clientHeight * devicePixelRatio;
    canvas.style.height = `${clientHeight}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(0, -scrollTop);
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = 'middle';
    pen.lineWidth = 2;
    pen.strokeStyle = style.color;
    const letterWidth = pen.measureText('m').width;
    const first = Math.floor(scrollTop / FLAME_ROW_HEIGHT);
    for (const box of this.rows.slice(first, first + clientHeight / FLAME_ROW_HEIGHT + 2).flat()) {
      const top = box.frame.depth * FLAME_ROW_HEIGHT;
      const left = Math.round(box.left);
      const width = Math.max(1, Math.round(box.left + box.width) - left - 1);
      pen.globalAlpha = box.frame.depth < this.zoomed.depth ? 0.55 : 1;
      pen.fillStyle = this.colour(box, lightness);
      pen.fillRect(left, top, width, FLAME_ROW_HEIGHT - 1);
      if (box.frame === this.selected && box.frame.parent) {
        pen.strokeRect(left + 1, top + 1, width - 2, FLAME_ROW_HEIGHT - 3);
      }
      const letters = Math.floor((width - 10) / letterWidth);
      if (letters >= 3) {
        pen.fillStyle = style.color;
        pen.fillText(box.bundle ? bundleLabel(box.bundle.frames.length, letters) :
          shorten(this.forest.routines[box.frame.name], letters),
        left + 5, top + FLAME_ROW_HEIGHT / 2, width - 8);
      }
    }
  }
}

/** @param {number} count @param {number} letters */
function bundleLabel(count, letters) {
  return [formatMany(count, 'function'), `+${count}`].find((text) => text.length <= letters) || '…';
}

/**
 * Fits a name into a frame. Types and outer namespaces go first, since they tell the least.
 * @param {Routine | undefined} routine The frame that holds all has none.
 * @param {number} letters
 */
function shorten(routine, letters) {
  let text = !routine ? 'all' :
    printable(routine.label.length > letters && routine.short_name || routine.label);
  while (text.length > letters && /^\w+::.*::/.test(text)) {
    text = text.slice(text.indexOf('::') + 2);
  }
  return text.length > letters ? `${text.slice(0, letters - 1)}…` : text;
}
