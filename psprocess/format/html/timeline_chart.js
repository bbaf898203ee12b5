// The timeline's chart: its bands on one canvas, with their labels, its ticks and its legend.
import {formatPercent} from './report.js';
import {make, printable, setContents} from './elements.js';
import {chooseLanes, colourByActivity, colourByFunction} from './timeline_grid.js';
import {activityBand, lanesBand, usageBands} from './timeline_bands.js';

const BAND_GAP_PIXELS = 4;
const TICK_PIXELS = 90;

/**
 * The least of 1, 2 and 5 times a power of ten that is no less than a size.
 * @param {number} size
 */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) || 10);
}

/**
 * As --from and --to take it: in seconds, to the microsecond.
 * @param {number} seconds
 */
export function formatInstant(seconds) {
  return String(Number(seconds.toFixed(6)));
}

/**
 * A name keeps its class, and loses the scopes around that.
 * @param {Colouring} colouring
 */
function legendKeys({labels, tones, isUsed}) {
  return labels.map((label, place) => isUsed[place] && make('span', {title: printable(label)},
    make('i', `swatch ${tones[place]}`), label.replace(/^(\w+::)+(?=\w+::)/, '')));
}

export class TimelineChart {
  /** @param {ProfileReport} whole @param {TimeAxis} axis @param {Timed} timed */
  constructor(whole, axis, timed) {
    this.whole = whole;
    this.axis = axis;
    this.timed = timed;
    this.lanes = chooseLanes(timed, 'all');
    /** The groups that are apart, and then the rest: each has a band, and a scale of its own. */
    this.laneParts = [chooseLanes(timed, 'named'), chooseLanes(timed, 'rest')]
      .filter(({labels}) => labels.length > 0);
    this.canvas = make('canvas');
    this.labels = make('div', 'timeline-labels');
    this.ticks = make('div', {class: 'timeline-ticks', 'aria-hidden': 'true'});
    this.legend = make('div', 'timeline-legend');
    /** @type {Band[]} */
    this.bands = [];
    /** All that the drawing depends on, to spare drawing it again. */
    this.drawn = '';
  }

  /** @type {Palette} */
  colourOf(tone) {
    const swatch = this.legend.appendChild(make('i', `swatch ${tone}`));
    const colour = getComputedStyle(swatch).backgroundColor;
    swatch.remove();
    return colour;
  }

  /** @param {TimeRange} shown @param {number} event @param {boolean} byFunction */
  draw(shown, event, byFunction) {
    const {canvas, timed, lanes, whole} = this;
    const width = canvas.clientWidth;
    const wanted = JSON.stringify([shown, event, byFunction, width, devicePixelRatio,
      document.documentElement.dataset.theme]);
    if (width === 0 || wanted === this.drawn) {
      return;
    }
    this.drawn = wanted;
    const palette = (/** @type {string} */ tone) => this.colourOf(tone);
    const chart = {event, shown, width, runs: whole.runs, isThinned: this.axis.stride > 1,
      isClock: whole.events[event].unit === 'nanoseconds',
      isBytes: whole.events[event].unit === 'bytes'};
    const activities = colourByActivity(timed, lanes, event);
    const colouring =
      byFunction ? colourByFunction(timed, lanes, event, whole.functions) : activities;
    this.bands = [
      activityBand(timed, lanes, activities, chart, palette),
      ...this.laneParts.map((part) => lanesBand(timed, part, colouring, chart, palette)),
      ...timed.json.usage ? usageBands(timed.json.usage, this.axis, shown, palette) : [],
    ];
    this.paint(width);
    this.showLabels();
    this.showTicks(shown, width);
    setContents(this.legend, [...legendKeys(activities),
      ...byFunction ? [make('span', 'part', 'Functions:'), ...legendKeys(colouring)] : []]);
  }

  get height() {
    return this.bands.reduce((sum, band) => sum + band.height + BAND_GAP_PIXELS, -BAND_GAP_PIXELS);
  }

  /** @param {number} width */
  paint(width) {
    const {canvas, height} = this;
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    let top = 0;
    for (const band of this.bands) {
      band.paint(context, top);
      top += band.height + BAND_GAP_PIXELS;
    }
  }

  showLabels() {
    setContents(this.labels, this.bands.map(({label, scale, height, rows}) => {
      const element = make('div', rows ? 'lanes' : '', rows ?
        rows.map((row) => make('span', {title: printable(row)}, row)) :
        [make('span', '', label), make('span', 'faint', scale)]);
      element.style.height = `${height}px`;
      element.style.marginBottom = `${BAND_GAP_PIXELS}px`;
      return element;
    }));
  }

  /** @param {TimeRange} shown @param {number} width */
  showTicks({from, to}, width) {
    const step = roundStep((to - from) * TICK_PIXELS / width);
    const ticks = [];
    for (let count = Math.ceil(from / step); (count + 0.5) * step < to; count++) {
      const tick = make('span', '', `${formatInstant(count * step)} s`);
      tick.style.left = formatPercent((count * step - from) / (to - from));
      ticks.push(tick);
    }
    setContents(this.ticks, ticks);
  }

  /**
   * What the chart shows at a time and a height.
   * @param {number} seconds @param {number} down In CSS pixels.
   */
  read(seconds, down) {
    let top = 0;
    for (const band of this.bands) {
      if (down < top + band.height + BAND_GAP_PIXELS) {
        return band.read(seconds, Math.max(0, down - top));
      }
      top += band.height + BAND_GAP_PIXELS;
    }
    return '';
  }

  /** The heights at which the keyboard stops: in each band, and in each lane that has a name. */
  stops() {
    let top = 0;
    return this.bands.flatMap(({height, rows = ['']}) => {
      const start = top;
      top += height + BAND_GAP_PIXELS;
      return rows.map((_, row) => start + (row + 0.5) * height / rows.length);
    });
  }
}
