// Choosing a range on the timeline's chart, with the pointer or with the keyboard.
import {formatPercent} from './report.js';
import {make, setContents} from './elements.js';
import {formatInstant, roundStep} from './timeline_chart.js';

/** A press that moves less is a click, and one that is this near an end of the range moves it. */
const BRUSH_SLACK_PIXELS = 4;
/** In parts of the chart's width. */
const BRUSH_KEY_STEPS = new Map([['ArrowLeft', -0.01], ['ArrowRight', 0.01], ['PageUp', -0.1],
  ['PageDown', 0.1], ['Home', -Infinity], ['End', Infinity]]);

export class TimelineBrush {
  /**
   * @param {import('./timeline_chart.js').TimelineChart} chart
   * @param {(range: ?TimeRange) => void} choose
   */
  constructor(chart, choose) {
    this.chart = chart;
    this.choose = choose;
    /** @type {TimeRange} */
    this.shown = chart.axis;
    /** @type {?TimeRange} */
    this.range = null;
    /** The time that is pointed at, and the keyboard's place among the chart's stops. */
    this.cursor = chart.axis.from;
    this.stop = 0;
    /** @type {?{x: number, anchor: number, hasMoved: boolean}} */
    this.drag = null;
    this.window = make('div', {class: 'timeline-window', hidden: ''});
    this.line = make('div', 'timeline-cursor');
    this.reading = make('div', {class: 'timeline-reading', role: 'status'});
    this.element = make('div', {class: 'timeline-plot', tabindex: '0', role: 'application',
      'aria-label': 'Timeline. Arrows move, with Shift they select, and Escape selects all.'},
    chart.canvas, this.window, this.line);
    this.element.addEventListener('pointerdown', (event) => this.grab(event));
    this.element.addEventListener('pointermove', (event) => this.move(event));
    this.element.addEventListener('pointerup', (event) => this.release(event));
    this.element.addEventListener('pointercancel', () => this.cancel());
    this.element.addEventListener('pointerleave', () => setContents(this.reading, []));
    this.element.addEventListener('blur', () => setContents(this.reading, []));
    this.element.addEventListener('keydown', (event) => this.press(event));
  }

  /** @param {TimeRange} shown @param {?TimeRange} range */
  update(shown, range) {
    this.shown = shown;
    this.range = range;
    this.cursor = Math.min(Math.max(this.cursor, shown.from), shown.to);
    this.showWindow(range);
    this.line.style.left = formatPercent(this.across(this.cursor));
  }

  /** @param {number} seconds */
  across(seconds) {
    const {from, to} = this.shown;
    return Math.min(Math.max((seconds - from) / (to - from), 0), 1);
  }

  /**
   * The time at a part of the chart's width, with no more digits than a pixel needs.
   * @param {number} across
   */
  timeAt(across) {
    const {from, to} = this.shown;
    const step = roundStep((to - from) / this.element.clientWidth / 2);
    const rounded = Math.round((from + across * (to - from)) / step) * step;
    return across <= 0 ? from : across >= 1 ? to :
      Math.min(Math.max(Number(formatInstant(rounded)), from), to);
  }

  /** @param {PointerEvent} event */
  timeOf({clientX}) {
    const {left, width} = this.element.getBoundingClientRect();
    return this.timeAt((clientX - left) / width);
  }

  /**
   * The far end of the range, if a time is at one of its ends.
   * @param {number} seconds @param {number} slack In pixels.
   */
  oppositeEnd(seconds, slack) {
    const {range} = this;
    const distance = (/** @type {number} */ end) =>
      Math.abs(end - seconds) / (this.shown.to - this.shown.from) * this.element.clientWidth;
    return !range || Math.min(distance(range.from), distance(range.to)) > slack ? null :
      distance(range.from) < distance(range.to) ? range.to : range.from;
  }

  /** @param {number} anchor @returns {?TimeRange} */
  rangeFrom(anchor) {
    return anchor === this.cursor ? null :
      {from: Math.min(anchor, this.cursor), to: Math.max(anchor, this.cursor)};
  }

  /** @param {?TimeRange} range */
  showWindow(range) {
    this.window.hidden = !range;
    if (range) {
      this.window.style.left = formatPercent(this.across(range.from));
      this.window.style.width = formatPercent(this.across(range.to) - this.across(range.from));
    }
  }

  /** @param {number} seconds @param {number} down */
  pointAt(seconds, down) {
    this.cursor = seconds;
    this.line.style.left = formatPercent(this.across(seconds));
    setContents(this.reading,
      [make('strong', '', `${formatInstant(seconds)} s`), ` ${this.chart.read(seconds, down)}`]);
  }

  /** @param {PointerEvent} event */
  grab(event) {
    if (event.button === 0) {
      const seconds = this.timeOf(event);
      const opposite = this.oppositeEnd(seconds, BRUSH_SLACK_PIXELS);
      this.drag = {x: event.clientX, anchor: opposite === null ? seconds : opposite,
        hasMoved: false};
      this.element.setPointerCapture(event.pointerId);
    }
  }

  /** @param {PointerEvent} event */
  move(event) {
    const {drag} = this;
    this.pointAt(this.timeOf(event), event.clientY - this.element.getBoundingClientRect().top);
    this.element.classList.toggle('at-end',
      this.oppositeEnd(this.cursor, BRUSH_SLACK_PIXELS) !== null);
    if (drag && (drag.hasMoved || Math.abs(event.clientX - drag.x) >= BRUSH_SLACK_PIXELS)) {
      drag.hasMoved = true;
      this.showWindow(this.rangeFrom(drag.anchor));
    }
  }

  /**
   * A click outside the range gives it up.
   * @param {PointerEvent} event
   */
  release(event) {
    const {drag, range} = this;
    this.move(event);
    this.cancel();
    if (drag && drag.hasMoved) {
      this.choose(this.rangeFrom(drag.anchor));
    } else if (drag && range && (this.cursor < range.from || this.cursor > range.to)) {
      this.choose(null);
    }
  }

  cancel() {
    this.drag = null;
    this.showWindow(this.range);
  }

  /**
   * The keys work as they do in a line of text.
   * @param {KeyboardEvent} event
   */
  press(event) {
    const step = BRUSH_KEY_STEPS.get(event.key) || 0;
    const descent = Number(event.key === 'ArrowDown') - Number(event.key === 'ArrowUp');
    if (event.ctrlKey || event.metaKey || event.altKey ||
        !step && !descent && event.key !== 'Escape') {
      return;
    }
    event.preventDefault();
    const stops = this.chart.stops();
    const opposite = this.oppositeEnd(this.cursor, 0);
    const anchor = opposite === null ? this.cursor : opposite;
    this.stop = Math.min(Math.max(this.stop + descent, 0), stops.length - 1);
    this.pointAt(step ? this.timeAt(this.across(this.cursor) + step) : this.cursor,
      stops[this.stop]);
    if (event.key === 'Escape' && this.drag) {
      this.cancel();
    } else if (event.key === 'Escape') {
      this.choose(null);
    } else if (step && event.shiftKey) {
      this.choose(this.rangeFrom(anchor));
    }
  }
}
