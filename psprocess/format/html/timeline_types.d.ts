// The types of the JSON report's timeline, and of the page's parts that follow time.

type Stretch = {from: number, to: number, name: string, summary: string, flags: string};
/** One that stands for several threads has their number as merged. */
type TimedThread = {label: string, group: number, run: number, process: number, count: number,
  role: 'plain' | 'opener' | 'worker' | 'helper', merged?: number};
/** By bin. One begins where the one before it ends. */
type UsageCurves = Record<'to' | 'resident_kb' | 'cpu_ms' | 'read_bytes' | 'written_bytes' |
  'read_calls' | 'write_calls', number[]> &
  {heap_kb?: number[]};
/**
 * Each column that is a string holds VLQs. If partial, not every thread is apart, and the groups
 * are not the balance's; the last may then be the rest. stride replaces the axis's.
 */
type TimedJson = {
  working_uses: number, hot_activities: number, times_ranks: boolean, quantum: number, by: string,
  partial?: boolean, stride?: number, groups: {label: string, helper?: boolean, rest?: boolean}[],
  activities: string[], threads: TimedThread[],
  briefs: {label: string, name: string, brief: string}[], starts: number[],
  stacks: {parent: string}, points: Record<'parent' | 'activity' | 'use', string>,
  weights: Record<'event' | 'samples' | 'amount', string>,
  entries: Record<'gap' | 'span' | 'point' | 'weight', string>,
  links: Record<'table' | 'gap' | 'row', string>[],
  spots: {function: string, place: (string | null)[]}, usage?: UsageCurves,
};
type TimeAxis = {from: number, to: number, stride: number, phases: Stretch[], spikes: Stretch[],
  timed?: TimedJson};
/** In seconds. A report of one range has it as its range. */
type TimeRange = {from: number, to: number};
type TimedReport = ProfileReport & {timeline?: TimeAxis, range?: TimeRange};

type Timed = import('./timed.js').TimedSamples;
type InRange = import('./timed.js').RangeWeights;
type Sums = import('./timed.js').RowSums;
type Weighed = {samples: number[], amount: number[]};
/** How one row's amount spreads over the groups that have samples in it. */
type Dispersion = {seen: number, min: number, max: number, maxGroup: number, total: number};

type TimelineChoice = {from: number | null, to: number | null, colour: string,
  shown: TimeRange | null};
/** What samples are coloured by. ofPoint is a place in labels and in tones, which are classes. */
type Colouring = {ofPoint: Uint8Array, labels: string[], tones: string[], isUsed: boolean[]};
/** The rows of a chart. ofThread is -1 for a thread that is left out. */
type Lanes = {labels: string[], noun: string, ofThread: Int32Array};
type Grid = import('./timeline_grid.js').TimeGrid;
/** A band of the timeline's canvas, in CSS pixels. read describes what is at a time and height. */
type Band = {label: string, scale: string, height: number, rows?: string[],
  paint: (context: CanvasRenderingContext2D, top: number) => void,
  read: (seconds: number, down: number) => string};
/** The colours that the style sheet gives to classes, as "rgb(1, 2, 3)". */
type Palette = (tone: string) => string;
