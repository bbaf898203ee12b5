// The types of the JSON report, whose members docs/formats.md describes, and of the page's parts.

type Weights = {samples?: number[], amount?: number[]};
type Row = Weights & {label: string, inclusive_amount?: number[], module?: number,
  function?: number, file?: string, line?: number, other?: boolean, min?: number, mean?: number,
  max?: number, max_in?: string};
type Breakdown = Weights & {kind: string, title: string, column: string, rows: Row[],
  section?: Section};
type FigureRow = {label: string, function: number | null, values: (number | string | null)[]};
type FigureTable = {kind: string, title: string, column: string, rows: FigureRow[],
  columns: {key: string, title: string, unit: string}[]};
type Overview = {shape: string, limits: string[], whole: string, parallel: string | null,
  activities: {name: string, share: number, remark: string | null}[], hints: string[],
  transfers?: {text: string},
  hottest: Spot[], heap?: {title: string, summary: string[], owners: Spot[]}};
type Spot = {function: number, name: string, share: number} &
  Record<'place' | 'remark', string | null>;
type SampledEvent = {label: string, unit: string, wall_clock: boolean, samples: number,
  amount: number, lost_samples: number, class: string | null};
type Ratio = {label: string, numerator: number, denominator: number, scale: number};
type Routine = {label: string, name: string, source_name?: string, short_name?: string,
  module: number | null, file: string | null, line: number, library?: boolean,
  starts_threads?: boolean};
type Tree = {parent: (number | null)[], function: number[], inlined: number[], amount: number[][]};
type Finding = {kind: string, headline: string, detail: string, function: number | null,
  command: string | null};
/** Where a balance has an outline, max_in names the group, which may not be listed. */
type Spread = {function: number | null, min: number, mean: number, max: number, max_group: number,
  max_in?: string};
type OutlineBin = Record<'first' | 'last' | 'min_in' | 'max_in', string> &
  Record<'min' | 'mean' | 'max', number>;
/** Of all the working groups, where only the extreme ones are listed. */
type Outline = {count: number, percentiles: {percent: number, work: number}[], bins: OutlineBin[]};
type Group = {label: string, selector: string | null, samples: number, work: number,
  helper?: boolean};
type Balance = {event: number, by: string, work: string, groups: Group[], whole: Spread,
  functions: Spread[], outline?: Outline};
type Change = {label: string, base: number, new: number, real: boolean, function?: number,
  other?: boolean, depth?: number};
type CallChanges = {title: string, rows: Change[]};
type Comparison = {event: number, base_event: number, runs: number, base_runs: number,
  total: Change, changes: Record<string, Change[]>, calls: CallChanges[]};
type FrameChange = {event: number, name: string, self: number, inclusive: number};
type Instruction = Weights & {address: string, text: string, flow?: string, target?: string,
  file?: string, line?: number, hot?: boolean, called?: Weights};
type LineCost = {file: string | null, line: number, inclusive_amount: number[], function?: number,
  inlined?: boolean};
type SourceLine = Weights & {number: number, text: string | null, hot?: boolean};
type Source = {file: string | null, problem: string | null, lines: SourceLine[]};
type Block = Weights & {first: number, count: number, loop: number | null};
type Loop = Weights & {first_block: number, depth: number};
type Account = {cycles: number, instructions: number, executing: number, misses: number[]};
type Stalls = {issue_width: number, kinds: {label: string, cost_cycles: number}[], whole: Account,
  blocks: Account[]};
type Listing = Weights & {function: number, problem: string | null, instructions: Instruction[],
  blocks: Block[], loops: Loop[], sources: Source[], stalls?: Stalls, line_costs?: LineCost[],
  call_sites?: Row[]};
type HotLoop = Weights & {label: string, function: number, width: string,
  limit: {clause: string} | null, section: Section, source: Source};
type Statistic = {name: string, description: string | null, documents: number, min: number,
  mean: number, max: number, deviation: number, total?: number, min_counted_share?: number | null};
type Section = {title: string | null, fields: {label: string, value: string | null}[]};
type RunDocument = {source: string, rank: number | null, wall_seconds: number | null} &
  Record<'host' | 'date' | 'executable' | 'command_line' | 'annotation', string | null>;
type DocumentTotals = Record<'count' | 'ranks' | 'hosts' | 'seconds', number>;

/** A counting report has the members down to counts. */
type ProfileReport = {
  generator: string, header: Section, sections: Section[], notes: string[], runs: number,
  documents: RunDocument[], document_totals?: DocumentTotals,
  counts?: {events: Statistic[], metrics: Statistic[]},
  findings: Finding[], has_stacks: boolean, events: SampledEvent[],
  ratios: Ratio[], modules: {path: string | null}[], functions: Routine[],
  summaries: Record<string, Row[]>, breakdowns: Breakdown[], tree: Tree, balances: Balance[],
  listings: Listing[], comparisons?: Comparison[], machine_differences?: string[],
  base?: ProfileReport, overview?: Overview, figures: FigureTable[], hot_loops: HotLoop[],
  inverted_tree?: Tree,
};

/**
 * frame_keys has, for each function of a comparison's two sides, the name by which it pairs.
 * other_function stands for those that a large report left out, of which omissions tells.
 */
type PageData = {counts_inlined: boolean, frame_keys?: {new: string[], base: string[]},
  frame_changes?: FrameChange[], other_function?: number, folded_percent?: number,
  omissions: string[]};

type SourcePlace = {file?: string | null, line?: number};
/** A caller or callee. inlined is the part of its share whose calls were inlined. */
type Neighbour = {place: number, share: number, inlined: number};
type Selected = import('./selection.js').ReportSelection;
type FrameNames = ReturnType<typeof import('./forest.js').frameNames>;
/** The sets hold the keys of frames. */
type Shape = {focused: Set<string>, hidden: Set<string>,
  collapses: {recursion: boolean, libraries: boolean}};
/** Null, an empty text and an empty list take a key out of the address. */
type Choices = Record<string, string | number | number[] | null>;
type Position = {page: number, parts: number[][], focus: number[]};
/** The page, as its address sees it. show gets a position when the user has been there before. */
type Visitor = {position: () => Position | null, show: (position: Position | null) => void,
  recorded: () => void};
type Content = Node | string | false | null | undefined;
type View = {id: string, title: string, show: (selection: Selected) => Content[]};
/** It sorts by key, and strings are searched too. kind is its cells' class. */
type Column<T> = {title: string, key: (row: T) => number | string,
  cell: (row: T) => Content | Content[], kind?: string,
  isName?: boolean}; // by default, the first wide column names the rows

/** The nodes of a flame graph that have one name, and whose parents are in one frame. */
type Frame = {
  name: number, // a place in the forest's keys and routines, or -1 for the frame that holds all
  inlined: boolean, amount: number, base: number, parent: Frame | null, depth: number,
  real: [number, number], // new less base, in the functions that really grew and really fell
  nodes: number[],
  leaves: number[], // when inverted: for each node, the one whose samples it stands for
  children?: Frame[], // worked out when the frame is first wide enough to draw
};
/** What a flame graph's widths show. */
type Measure = 'amount' | 'base';
/** A bundle is of siblings too narrow to draw: frame, whose rank is start, and the next ones. */
type Box = {frame: Frame, left: number, width: number, bundle?: {start: number, frames: Frame[]}};
