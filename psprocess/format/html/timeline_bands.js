// The bands of the timeline's chart: activity, lanes, memory and I/O.
import {formatByteSize, formatCount, formatMany, formatPercent, fraction, largest}
  from './report.js';
import {MICROSECONDS} from './timed.js';
import {TimeGrid} from './timeline_grid.js';

const BAND_PIXELS = {activity: 36, lanes: 60, lane: 14, namedLane: 12, spacedLane: 5, curve: 20};

/**
 * A cell's pixels from its bottom, as red, green and blue. Its colours are stacked, and a pixel
 * that several share has their blend.
 * @param {Float64Array} cell @param {number} scale @param {number[][]} inks With the empty cell's.
 * @param {Float64Array} column Gets the result.
 */
function stackCell(cell, scale, inks, column) {
  const size = column.length / 3;
  const full = Math.max(scale, cell.reduce((sum, value) => sum + value, 0));
  column.fill(0);
  for (let colour = 0, low = 0; colour < inks.length; colour++) {
    const high = colour < cell.length ? Math.min(size, low + size * cell[colour] / full) : size;
    for (let y = Math.floor(low); y < high && low < high; y++) {
      const share = Math.min(high, y + 1) - Math.max(low, y);
      for (let part = 0; part < 3; part++) {
        column[3 * y + part] += share * inks[colour][part];
      }
    }
    low = high;
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {Grid} grid @param {Palette} palette
 * @param {number} top @param {number} height Both in CSS pixels.
 */
function paintGrid(context, grid, palette, top, height) {
  const {width} = context.canvas;
  const image = context.createImageData(width, Math.round(height * devicePixelRatio));
  const inks = [...grid.colouring.tones, 'empty-cell']
    .map((tone) => (palette(tone).match(/\d+/g) || []).map(Number));
  const gap = grid.rows > 1 && height / grid.rows >= BAND_PIXELS.spacedLane ? 1 : 0;
  for (let row = 0; row < grid.rows; row++) {
    const upper = Math.round(row * image.height / grid.rows);
    const size = Math.round((row + 1) * image.height / grid.rows) - gap - upper;
    const column = new Float64Array(3 * size);
    for (let x = 0, bin = -1; x < width; x++) {
      if (bin !== Math.floor(x * grid.bins / width)) {
        bin = Math.floor(x * grid.bins / width);
        stackCell(grid.cell(row, bin), grid.scale, inks, column);
      }
      for (let y = 0; y < size; y++) {
        for (let part = 0; part < 4; part++) {
          image.data[4 * ((upper + size - 1 - y) * width + x) + part] =
            part < 3 ? column[3 * y + part] : 255;
        }
      }
    }
  }
  context.putImageData(image, 0, Math.round(top * devicePixelRatio));
}

/**
 * A band's label has no room for five digits.
 * @param {number} count
 */
function formatThreads(count) {
  return count < 10000 ? formatMany(count, 'thread') : `${Math.round(count / 1000)}k threads`;
}

/** @param {Grid} grid @param {number} row @param {number} seconds */
function describeCell(grid, row, seconds) {
  const bin = Math.floor((seconds * MICROSECONDS - grid.from) / grid.binTime);
  const cell = grid.cell(row, Math.min(Math.max(bin, 0), grid.bins - 1));
  const total = cell.reduce((sum, value) => sum + value, 0);
  return [...cell.keys()].filter((colour) => fraction(cell[colour], total) >= 0.005)
    .sort((a, b) => cell[b] - cell[a]).slice(0, 3)
    .map((colour) => `${formatPercent(cell[colour] / total, 0)} ${grid.colouring.labels[colour]}`)
    .join(', ') || 'no samples';
}

/**
 * @param {Timed} timed @param {Lanes} lanes @param {Colouring} colouring
 * @param {ConstructorParameters<typeof TimeGrid>[3]} chart @param {Palette} palette
 * @returns {Band}
 */
export function activityBand(timed, lanes, colouring, chart, palette) {
  const grid = new TimeGrid(timed, lanes, colouring, chart, 1, true);
  return {
    label: 'Activity', height: BAND_PIXELS.activity,
    scale: chart.isClock ? formatThreads(grid.scale) :
      chart.isBytes ? `${formatByteSize(grid.scale * MICROSECONDS)}/s` :
        `${Number((grid.scale * MICROSECONDS).toPrecision(2)).toExponential()}/s`,
    paint: (context, top) => paintGrid(context, grid, palette, top, BAND_PIXELS.activity),
    read: (seconds) => describeCell(grid, 0, seconds),
  };
}

/**
 * Its height is bounded, so of many lanes several share a row of pixels.
 * @param {Timed} timed @param {Lanes} lanes @param {Colouring} colouring
 * @param {ConstructorParameters<typeof TimeGrid>[3]} chart @param {Palette} palette
 * @returns {Band}
 */
export function lanesBand(timed, lanes, colouring, chart, palette) {
  const {labels, noun} = lanes;
  const rows = Math.min(labels.length, BAND_PIXELS.lanes);
  const rowHeight = Math.min(BAND_PIXELS.lane, Math.floor(BAND_PIXELS.lanes / rows));
  const grid = new TimeGrid(timed, lanes, colouring, chart, rows, false);
  return {
    label: formatMany(labels.length, noun), scale: '', height: rows * rowHeight,
    rows: rowHeight >= BAND_PIXELS.namedLane ? labels : undefined,
    paint: (context, top) => paintGrid(context, grid, palette, top, rows * rowHeight),
    read: (seconds, down) => {
      const row = Math.min(rows - 1, Math.floor(down / rowHeight));
      const ends = new Set([labels[grid.firstLane(row)], labels[grid.firstLane(row + 1) - 1]]);
      return `${[...ends].join(' to ')}: ${describeCell(grid, row, seconds)}`;
    },
  };
}

/**
 * The first bin that ends after a time, or else the last.
 * @param {number[]} ends @param {number} seconds
 */
function binAtTime(ends, seconds) {
  let [low, high] = [0, ends.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = ends[middle] > seconds ? [low, middle] : [middle + 1, high];
  }
  return low;
}

/**
 * Stacked curves. Each column of pixels shows its highest bin.
 * @param {[string, number[]][]} curves Tones, and bins. @param {number} most
 * @param {number[]} ends Of the bins. @param {TimeRange} shown @param {Palette} palette
 * @returns {Band['paint']}
 */
function curvePainter(curves, most, ends, shown, palette) {
  return (context, top) => {
    const {width} = context.canvas;
    const height = Math.round(BAND_PIXELS.curve * devicePixelRatio);
    const bottom = Math.round(top * devicePixelRatio) + height;
    const binAt = (/** @type {number} */ x) =>
      binAtTime(ends, shown.from + x / width * (shown.to - shown.from));
    context.fillStyle = palette('empty-cell');
    context.fillRect(0, bottom - height, width, height);
    const stacked = new Float64Array(width);
    for (const [tone, bins] of curves) {
      context.fillStyle = palette(tone);
      stacked.forEach((below, x) => {
        const value = largest(bins.slice(binAt(x), binAt(x + 1) + 1));
        const size = Math.min(height - below, Math.ceil(height * fraction(value, most)));
        context.fillRect(x, bottom - below - size, 1, size);
        stacked[x] += size;
      });
    }
  };
}

/**
 * Memory, the heap if it was sampled, and I/O if there was any.
 * @param {UsageCurves} usage @param {TimeRange} axis @param {TimeRange} shown
 * @param {Palette} palette @returns {Band[]}
 */
export function usageBands(usage, axis, shown, palette) {
  const {to: ends, resident_kb: resident, heap_kb: heap} = usage;
  const [read, written, reads, writes, cpuMs] =
    [usage.read_bytes, usage.written_bytes, usage.read_calls, usage.write_calls, usage.cpu_ms]
      .map((sums) =>
        sums.map((sum, bin) => fraction(sum, ends[bin] - (bin ? ends[bin - 1] : axis.from))));
  const mostBytes = largest(read.map((bytes, bin) => bytes + written[bin]));
  /** @type {(describe: (bin: number) => string) => Band['read']} */
  const reader = (describe) => (seconds) => describe(binAtTime(ends, seconds));
  /** @type {Band[]} */
  const bands = [{
    label: 'Memory', scale: formatByteSize(1024 * largest(resident)), height: BAND_PIXELS.curve,
    paint: curvePainter([['resident', resident]], largest(resident), ends, shown, palette),
    read: reader((bin) => `${formatByteSize(1024 * resident[bin])} resident, ` +
      `${(cpuMs[bin] / 1000).toFixed(1)} CPUs in use`),
  }, {
    label: 'I/O', scale: `${formatByteSize(mostBytes)}/s`, height: BAND_PIXELS.curve,
    paint: curvePainter([['bytes-read', read], ['bytes-written', written]], mostBytes, ends, shown,
      palette),
    read: reader((bin) => `${formatByteSize(read[bin])}/s read, ` +
      `${formatByteSize(written[bin])}/s written, ` +
      `${formatCount(reads[bin] + writes[bin])} calls/s`),
  }];
  const shownBands = mostBytes > 0 ? bands : bands.slice(0, 1);
  return !heap ? shownBands : [{
    label: 'Heap', scale: formatByteSize(1024 * largest(heap)), height: BAND_PIXELS.curve,
    paint: curvePainter([['live-heap', heap]], largest(heap), ends, shown, palette),
    read: reader((bin) => `${formatByteSize(1024 * heap[bin])} live in the heap`),
  }, ...shownBands];
}
