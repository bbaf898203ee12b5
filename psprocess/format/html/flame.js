// The flame graph. It grows downwards, and its canvas holds only the rows that are in view.
import {formatGrowth, formatPercent, fraction, report} from './report.js';
import {address} from './address.js';
import {button, card, functionLink, make, MODULE_HUES, moduleHue, moduleTag, printable, searchBox,
  searchMatcher, setContents, switcher, whenShown} from './elements.js';
import {Forest, frameNames} from './forest.js';
import {StackShape} from './shape.js';

const FLAME_ROW_HEIGHT = 22;
const FLAME_MIN_WIDTH = 1;
/** The graph ends at a row with no frame so wide, or one deep sliver would set its height. */
const FLAME_MIN_ROW_WIDTH = 4;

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

/** In the address, "zoom" and "frame" are the paths to the zoomed and the selected frame. */
export class FlameGraph {
  /** @param {Selected} selection */
  constructor(selection) {
    this.selection = selection;
    this.shape = new StackShape(frameNames(selection.comparison), () => this.reshape());
    this.forest = new Forest(selection, this.shape.current);
    this.comparison = selection.comparison;
    this.verdicts = new Map((report.frame_changes || [])
      .filter(({event}) => event === selection.event).map((change) => [change.name, change]));
    this.showsBase = false;
    this.root = Forest.frame(-1, null);
    this.zoomed = this.root;
    this.selected = this.root;
    /** @type {?boolean[]} For each label, whether the search matches it. */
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
      this.viewport, this.detail, this.shape.element, make('footer', '', this.legend(),
        make('span', 'keys',
          'Click or Enter zooms · arrows move · Esc resets · F focuses · H hides · C opens code')));
    whenShown(this.element, () => this.load());
  }

  get isInverted() {
    const direction = address.get('direction');
    return direction ? direction === 'inverted' : Boolean(report.inverted_tree);
  }

  /** What the widths show. */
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
    this.reset.hidden = this.zoomed === this.root;
    this.layOut();
    this.search();
    this.highlight(address.get('frame') ?
      this.forest.follow(this.root, address.indexes('frame')) : this.zoomed);
  }

  /** @param {Choices} changes */
  choose(changes) {
    address.record({...changes, frame: null});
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
      report.has_stacks && switcher('Direction', ['Top down', 'Inverted'],
        (choice) => this.choose({direction: choice ? 'inverted' : 'top-down', zoom: null}),
        Number(this.isInverted)),
      searchBox('Find a function', 'search', () => this.search()),
    ];
  }

  legend() {
    const key = (/** @type {string} */ tone, /** @type {string} */ text) =>
      make('span', 'module', make('i', `swatch ${tone}`), text);
    return make('span', 'legend', this.comparison ?
      [key('worse', 'more than the base'), key('better', 'less'), key('', 'within noise')] :
      [...MODULE_HUES.keys()].map((module) => moduleTag(module)));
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
        if (report.functions[selected.name]) {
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
    this.choose({zoom: Forest.path(frame)});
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
    this.shape.select(frame.name);
    viewport.scrollTop = Math.min(top,
      Math.max(viewport.scrollTop, top + FLAME_ROW_HEIGHT - viewport.clientHeight));
    this.describe(frame);
    this.draw();
  }

  search() {
    const matches = searchMatcher('search');
    const wanted = matches && this.forest.labels.map(matches);
    const amount = wanted && this.forest.amountUnder(wanted, this.measure === 'base');
    this.wanted = wanted;
    this.found.textContent = amount === null ? '' :
      `${formatPercent(fraction(amount, this.root[this.measure]))} matches`;
    this.draw();
  }

  /** @param {Frame} frame */
  label(frame) {
    return frame.parent ? this.forest.labels[frame.name] : 'all';
  }

  /** @param {Frame} frame */
  describe(frame) {
    const {formatAmount, shareOf} = this.selection;
    const routine = report.functions[frame.name];
    const figures = this.comparison ?
      [formatGrowth(frame.base, frame.amount),
        `${formatAmount(frame.base)} → ${formatAmount(frame.amount)}`] :
      [formatPercent(shareOf(frame.amount)), formatAmount(frame.amount)];
    setContents(this.detail, [
      make('strong', '', figures[0]), make('span', '', figures[1]),
      functionLink(routine && frame.name, this.label(frame)),
      frame.inlined && make('span', 'badge', 'inlined'),
      routine && moduleTag(routine.module),
    ]);
  }

  layOut() {
    const width = this.viewport.clientWidth;
    const scale = fraction(width, this.zoomed[this.measure]);
    this.rows = [];
    for (let frame = this.zoomed.parent; frame; frame = frame.parent) {
      this.rows[frame.depth] = [{frame, left: 0, width}];
    }
    let row = [{frame: this.zoomed, left: 0, width}];
    while (row.some((box) => box.width >= FLAME_MIN_ROW_WIDTH)) {
      this.rows.push(row);
      row = row.flatMap(({frame: parent, left: start}) => {
        let end = start;
        return this.forest.children(parent)
          .filter((frame) => frame[this.measure] * scale >= FLAME_MIN_WIDTH)
          .map((frame) => {
            const box = {frame, left: end, width: frame[this.measure] * scale};
            end += box.width;
            return box;
          });
      });
    }
    this.sheet.style.height = `${this.rows.length * FLAME_ROW_HEIGHT}px`;
    this.draw();
  }

  /**
   * How far a frame changed, from -1 (gone) to 1 (new). 0 unless its function changed that way
   * beyond noise: with all that it calls, or in an inverted graph the running function alone.
   * @param {Frame} frame @param {Comparison} comparison
   */
  change(frame, comparison) {
    const [leaf] = frame.leaves;
    const verdict = this.verdicts.get(this.forest.keys[leaf ? this.forest.name[leaf] : frame.name]);
    const change = (frame.amount - frame.base) / Math.max(frame.amount, frame.base);
    const isReal = !frame.parent ? comparison.total.real :
      verdict && verdict[leaf ? 'self' : 'inclusive'] === Math.sign(change);
    return isReal ? change : 0;
  }

  /** @param {Frame} frame @param {number} lightness Of the theme's frames, in percent. */
  colour(frame, lightness) {
    const isDark = lightness < 50;
    const paler = (/** @type {number} */ by) => lightness + (isDark ? -by : by);
    const grey = `hsl(220 8% ${paler(10)}%)`;
    if (this.wanted) {
      return this.wanted[frame.name] ? `hsl(292 72% ${paler(0)}%)` : grey;
    }
    if (this.comparison) {
      const change = this.change(frame, this.comparison);
      return change === 0 ? grey :
        `hsl(${change > 0 ? 6 : 208} ${isDark ? 60 : 88}% ${paler(12 - 20 * Math.abs(change))}%)`;
    }
    const routine = report.functions[frame.name];
    const hue = routine && moduleHue(routine.module);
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
      pen.fillStyle = this.colour(box.frame, lightness);
      pen.fillRect(left, top, width, FLAME_ROW_HEIGHT - 1);
      if (box.frame === this.selected && box.frame.parent) {
        pen.strokeRect(left + 1, top + 1, width - 2, FLAME_ROW_HEIGHT - 3);
      }
      const letters = Math.floor((width - 10) / letterWidth);
      if (letters >= 3) {
        pen.fillStyle = style.color;
        pen.fillText(shorten(this.forest.routines[box.frame.name], letters), left + 5,
          top + FLAME_ROW_HEIGHT / 2, width - 8);
      }
    }
  }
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
