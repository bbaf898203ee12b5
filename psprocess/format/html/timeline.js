// The timeline above every view: its chart, its phases, and the controls of the chosen range.
import {formatMany, formatPercent, formatSeconds} from './report.js';
import {button, make, printable, setContents} from './elements.js';
import {MICROSECONDS, timedSamplesOf} from './timed.js';
import {formatInstant, TimelineChart} from './timeline_chart.js';
import {TimelineBrush} from './timeline_brush.js';

/** Half the width of the 95% interval of a share of 50%, for one sample. */
const WIDEST_ERROR_POINTS = 98;
/** A spike that is more of the range than this is described beside it. */
const SPIKE_SHARE = 0.1;
const TIMELINE_COLOURS = [['activity', 'By activity'], ['function', 'By function']];

/**
 * How far a share in a range may be from the truth, at 95%, given the samples that were kept.
 * @param {Timed} timed @param {TimeRange} range @param {number} event @param {number} stride
 */
function thinningRemark(timed, {from, to}, event, stride) {
  let kept = 0;
  for (let at = 0; at < timed.start.length; at++) {
    kept += timed.event[at] !== event ? 0 : timed.samplesBefore(at, Math.round(to * MICROSECONDS)) -
      timed.samplesBefore(at, Math.round(from * MICROSECONDS));
  }
  kept = Math.max(1, Math.round(kept / stride));
  const points = (WIDEST_ERROR_POINTS / Math.sqrt(kept)).toFixed(1);
  return `Estimates from ${formatMany(kept, 'timed sample')}: shares ±${points} points`;
}

/** @param {Stretch} stretch */
function describeStretch({name, summary}) {
  return `${name}: ${summary}`;
}

class TimelinePanel {
  /**
   * @param {ProfileReport} whole @param {TimeAxis} axis @param {Timed} timed
   * @param {(choice: TimelineChoice) => void} onChange
   */
  constructor(whole, axis, timed, onChange) {
    this.axis = axis;
    this.timed = timed;
    this.onChange = onChange;
    /** @type {TimelineChoice & {event: number}} */
    this.choice = {from: null, to: null, colour: 'activity', shown: null, event: 0};
    /** @type {TimeRange} The part of the axis that the chart shows. */
    this.shown = {from: axis.from, to: axis.to};
    this.chart = new TimelineChart(whole, axis, timed);
    this.brush = new TimelineBrush(this.chart, (range) => this.choose(range));
    this.ends = [this.endBox('from', 'From'), this.endBox('to', 'To')];
    this.summary = make('span', 'timeline-range');
    /** Below the chart, which must not move when they come and go. */
    this.remarks = make('div', 'timeline-remarks');
    this.stretches = make('div', {class: 'timeline-phases', role: 'group', 'aria-label': 'Phases'});
    this.zoomButton = button('Zoom', () => this.zoom());
    this.wholeButton = button('Whole run', () => {
      this.brush.element.focus({preventScroll: true});
      this.choose(null);
    });
    this.colourButtons = TIMELINE_COLOURS.map(([colour, title]) =>
      button(title, () => onChange({...this.choice, colour}), ''));
    this.element = make('section', {class: 'card timeline', 'aria-label': 'Timeline'},
      make('header', '', make('h2', '', 'Timeline'), this.summary,
        make('span', 'timeline-ends', this.ends[0], 'to', this.ends[1], 's'),
        this.zoomButton, this.wholeButton,
        make('div', {class: 'switcher', role: 'group', 'aria-label': 'Colours'},
          this.colourButtons)),
      make('div', 'timeline-body', this.stretches, this.chart.labels, this.brush.element,
        this.chart.ticks, make('div', 'timeline-key', this.brush.reading, this.chart.legend),
        this.remarks));
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.element);
    addEventListener('themechange', () => this.draw());
  }

  /** @returns {?TimeRange} */
  get range() {
    const {from, to} = this.choice;
    return from === null && to === null ? null :
      {from: from === null ? this.axis.from : from, to: to === null ? this.axis.to : to};
  }

  /** @param {'from' | 'to'} end @param {string} title */
  endBox(end, title) {
    const box = make('input', {inputmode: 'decimal', 'aria-label': `${title}, in seconds`,
      placeholder: formatInstant(Number(this.axis[end].toPrecision(4)))});
    box.addEventListener('change', () => {
      const seconds = box.value.trim() ? Number(box.value) : null;
      const choice = {...this.choice, [end]: seconds};
      const {from, to} = choice;
      const isValid = Number.isFinite(Number(seconds)) && Number(seconds) >= 0 &&
        Number(from) < (to === null ? this.axis.to : to);
      box.setAttribute('aria-invalid', String(!isValid));
      if (isValid) {
        this.onChange(choice);
      }
    });
    return box;
  }

  /** @param {?TimeRange} range */
  choose(range) {
    this.onChange({...this.choice, from: range && range.from, to: range && range.to,
      shown: range && this.choice.shown});
  }

  /** The part of the range that the chart could zoom in on, unless it shows just that already. */
  get closeUp() {
    const {range, axis, shown} = this;
    const part = range && {from: Math.max(range.from, axis.from), to: Math.min(range.to, axis.to)};
    return part && part.from < part.to && (part.from !== shown.from || part.to !== shown.to) ?
      part : null;
  }

  zoom() {
    this.onChange({...this.choice, shown: this.closeUp});
  }

  /** @param {TimelineChoice & {event: number}} choice */
  update(choice) {
    this.choice = {...choice, colour: choice.colour === 'function' ? 'function' : 'activity'};
    const {range, axis} = this;
    const {shown} = choice;
    const holdsRange = shown && range && shown.from <= Math.max(range.from, axis.from) &&
      Math.min(range.to, axis.to) <= shown.to;
    this.shown = shown && holdsRange && axis.from <= shown.from && shown.to <= axis.to ? shown :
      {from: axis.from, to: axis.to};
    [choice.from, choice.to].forEach((seconds, place) => {
      this.ends[place].value = seconds === null ? '' : formatInstant(seconds);
      this.ends[place].removeAttribute('aria-invalid');
    });
    this.colourButtons.forEach((each, place) => each.setAttribute('aria-pressed',
      String(TIMELINE_COLOURS[place][0] === this.choice.colour)));
    this.wholeButton.disabled = !range;
    this.showSummary();
    this.draw();
  }

  showSummary() {
    const {range, axis, choice} = this;
    const flags = [choice.from !== null && `--from ${formatInstant(choice.from)}`,
      choice.to !== null && `--to ${formatInstant(choice.to)}`].filter(Boolean).join(' ');
    const spike = range && axis.spikes.find(({from, to}) =>
      Math.min(to, range.to) - Math.max(from, range.from) >
        Math.max(0, SPIKE_SHARE * (range.to - range.from)));
    setContents(this.summary, !range ? [make('span', 'faint', 'Drag to see a part of the run.')] : [
      make('strong', '', formatSeconds(Math.max(0, range.to - range.from))),
      make('code', {title: 'The flags that give psprocess this range'}, flags)]);
    setContents(this.remarks, [
      range && axis.stride > 1 &&
        make('span', 'badge caution',
          thinningRemark(this.timed, range, choice.event, axis.stride)),
      spike && make('span', '',
        `Spike at ${formatInstant(spike.from)} s, ${describeStretch(spike)}`)]);
  }

  draw() {
    const {shown, axis, choice} = this;
    const isZoomed = shown.from !== axis.from || shown.to !== axis.to;
    this.zoomButton.textContent = isZoomed && !this.closeUp ? 'Zoom out' : 'Zoom';
    this.zoomButton.disabled = !isZoomed && !this.closeUp;
    this.chart.draw(shown, choice.event, choice.colour === 'function');
    this.brush.update(shown, this.range);
    this.showStretches();
  }

  /** @param {Stretch} stretch @param {string} kind */
  stretchButton(stretch, kind) {
    const element = button(kind === 'phase' && stretch.name, () =>
      this.choose(element.getAttribute('aria-pressed') === 'true' ? null : stretch), kind);
    element.title = printable(`${kind === 'phase' ? 'Phase' : 'Spike'} from ` +
      `${formatInstant(stretch.from)} to ${formatInstant(stretch.to)} s, ` +
      describeStretch(stretch));
    return element;
  }

  /** The buttons are made once, so that they keep the focus. */
  showStretches() {
    const {axis: {phases, spikes}, range, brush} = this;
    const all = [...phases, ...spikes];
    if (!this.stretches.firstChild) {
      setContents(this.stretches, all.map((stretch, place) =>
        this.stretchButton(stretch, place < phases.length ? 'phase' : 'spike')));
    }
    this.stretches.querySelectorAll('button').forEach((element, place) => {
      const {from, to} = all[place];
      element.hidden = brush.across(from) === brush.across(to);
      element.style.left = formatPercent(brush.across(from));
      element.style.width = formatPercent(brush.across(to) - brush.across(from));
      element.setAttribute('aria-pressed',
        String(range !== null && range.from === from && range.to === to));
    });
  }
}

/**
 * It shows what update last gave it, and only asks onChange for a change.
 * @param {TimedReport} whole @param {(choice: TimelineChoice) => void} onChange
 * @returns {?{element: HTMLElement, update: (choice: TimelineChoice & {event: number}) => void}}
 */
export function timelinePanel(whole, onChange) {
  const {timeline} = whole;
  const timed = timedSamplesOf(whole);
  return timed && timeline && timeline.to > timeline.from ?
    new TimelinePanel(whole, {...timeline, stride: timed.json.stride || timeline.stride}, timed,
      onChange) : null;
}
