// Where a flame graph's frames go.
import {fraction} from './report.js';

const FLAME_MIN_WIDTH = 1;
/** The graph ends at a row with no frame so wide, or one deep sliver would set its height. */
const FLAME_MIN_ROW_WIDTH = 4;
/** Narrower siblings than that are drawn in bundles, whose widths are between these. */
const BUNDLE_MIN_WIDTH = 12;
const BUNDLE_WIDTH = 130;

/** @param {Frame[]} frames @param {Measure} measure */
export function sumOfFrames(frames, measure) {
  return frames.reduce((sum, frame) => sum + frame[measure], 0);
}

/**
 * @param {Frame[]} siblings The widest first. @param {number} firstRank
 * @param {(frame: Frame) => number} widthOf @param {number} left @param {number} bundleWidth
 */
function siblingBoxes(siblings, firstRank, widthOf, left, bundleWidth) {
  /** @type {Box[]} */
  const boxes = [];
  const end = siblings.reduce((sum, frame) => sum + widthOf(frame), left);
  for (let rank = 0; rank < siblings.length;) {
    const start = rank++;
    /** @type {Box} */
    const box = {frame: siblings[start], left, width: widthOf(siblings[start])};
    if (box.width < FLAME_MIN_ROW_WIDTH && end - left >= BUNDLE_MIN_WIDTH) {
      while (rank < siblings.length &&
          (box.width < bundleWidth || end - left - box.width < BUNDLE_MIN_WIDTH)) {
        box.width += widthOf(siblings[rank++]);
      }
      box.bundle = {start: firstRank + start, frames: siblings.slice(start, rank)};
    }
    if (box.width < FLAME_MIN_WIDTH) {
      break;
    }
    boxes.push(box);
    left += box.width;
  }
  return boxes;
}

/**
 * The boxes of each row.
 * @param {import('./forest.js').Forest} forest @param {Frame} zoomed
 * @param {number[]} ranks Of its children, the first to show and the one after the last; or none.
 * @param {Measure} measure @param {number} width
 */
export function layOutFrames(forest, zoomed, ranks, measure, width) {
  const childrenOf = (/** @type {Frame} */ parent) => forest.children(parent)
    .filter((frame) => frame[measure] > 0).sort((a, b) => b[measure] - a[measure]);
  const part = ranks.length === 2 ? childrenOf(zoomed).slice(...ranks) : [];
  const scale = fraction(width, part.length > 0 ? sumOfFrames(part, measure) : zoomed[measure]);
  /** @type {Box[][]} */
  const rows = [];
  for (let frame = zoomed.parent; frame; frame = frame.parent) {
    rows[frame.depth] = [{frame, left: 0, width}];
  }
  /** @type {Box[]} */
  let row = [{frame: zoomed, left: 0, width}];
  while (row.some((box) => box.width >= FLAME_MIN_ROW_WIDTH)) {
    rows.push(row);
    row = row.filter(({bundle}) => !bundle).flatMap(({frame: parent, left}) => {
      const isPart = parent === zoomed && part.length > 0;
      return siblingBoxes(isPart ? part : childrenOf(parent), isPart ? ranks[0] : 0,
        (frame) => frame[measure] * scale, left, Math.min(BUNDLE_WIDTH, width / 4));
    });
  }
  return rows;
}
