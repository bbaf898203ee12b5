// The balance within a range. It follows view/balance.c, and for ranks teams.c and efficiency.c.
import {largest} from './report.js';
import {withLazyMembers} from './timed.js';

/** As enum time_use numbers them. */
const TIME_USES = {work: 0, stall: 1, mpi: 2, startUp: 3, openmp: 4, helper: 5, count: 7};
const SPINNING_SHARE = 0.05;
const STANDARD_ERRORS = 3;

/** @typedef {{thread: number, role: string, uses: number[]}} TeamMember */

/**
 * The time for which a team's one opener slept, unseen, while its workers were in a region.
 * @param {InRange} range @param {TeamMember[]} members @param {Int32Array} regionOfPoint
 * @param {boolean} hasStacks
 */
function openerSleep(range, members, regionOfPoint, hasStacks) {
  const {use, json: {quantum}} = range.timed;
  /** @type {Map<number, {opener: number, mostBusy: number}>} */
  const regions = new Map();
  for (const {thread, role} of members.filter((member) => member.role !== 'plain')) {
    /** @type {Map<number, number>} */
    const busy = new Map();
    range.walk(thread, 0, (point, amount) => {
      const isWaiting = use[point] === TIME_USES.openmp;
      const isBusy = use[point] <= TIME_USES.stall ||
        role === 'worker' && use[point] === TIME_USES.mpi;
      const id = regionOfPoint[point] < 0 && !hasStacks && (role === 'worker' || isWaiting) ?
        0 : regionOfPoint[point];
      if (id >= 0 && (isBusy || isWaiting)) {
        const region = regions.get(id) || {opener: 0, mostBusy: 0};
        const worked = (busy.get(id) || 0) + (isBusy ? amount : 0);
        busy.set(id, worked);
        region.mostBusy = Math.max(region.mostBusy, worked);
        region.opener += role === 'opener' ? amount : 0;
        regions.set(id, region);
      }
    });
  }
  return [...regions.values()]
    .filter(({opener, mostBusy}) =>
      mostBusy - opener > STANDARD_ERRORS * Math.sqrt(mostBusy * quantum))
    .reduce((sum, {opener, mostBusy}) => sum + mostBusy - opener, 0);
}

/**
 * One process's elapsed time as its samples show it, and the part of that outside MPI.
 * @param {TeamMember[]} members @param {() => number} sleep
 */
function teamTimes(members, sleep) {
  const {work, stall, mpi, startUp, openmp} = TIME_USES;
  const count = (/** @type {string} */ role) => members.filter((each) => each.role === role).length;
  const {uses} = members.reduce((lead, each) =>
    each.role !== 'worker' && each.uses[mpi] > lead.uses[mpi] ? each : lead);
  const mostWork = largest(members.map((each) => each.uses[work]));
  const hasWorkers = count('worker') > 0;
  const outside = uses[work] + uses[stall] + uses[openmp] +
    (hasWorkers && count('opener') <= 1 ? sleep() : 0);
  return {hasWorkers, usesMpi: members.some((each) => each.uses[mpi] + each.uses[startUp] > 0),
    seen: Math.max(outside + uses[mpi], mostWork), outside: Math.max(outside, mostWork)};
}

/**
 * For each rank in each run, the times of its main process.
 * @param {InRange} range @param {Sums} byUse @param {boolean} hasStacks
 */
function mainTeams(range, byUse, hasStacks) {
  const {threads} = range.timed.json;
  const regionOfPoint = range.timed.rowsOfPoints('region');
  /** @type {Map<number, TeamMember[]>} */
  const processes = new Map();
  threads.forEach(({process, role}, thread) => {
    const uses = [];
    for (let use = 0; use < TIME_USES.count; use++) {
      uses.push(byUse.amount(thread * TIME_USES.count + use, 0));
    }
    if (uses.some((amount, each) => amount > 0 && each !== TIME_USES.helper)) {
      const members = processes.get(process) || [];
      members.push({thread, role, uses});
      processes.set(process, members);
    }
  });
  /** @type {Map<string, ReturnType<typeof teamTimes> & {group: number}>} */
  const teams = new Map();
  for (const members of processes.values()) {
    const {group, run} = threads[members[0].thread];
    const team = teamTimes(members, () => openerSleep(range, members, regionOfPoint, hasStacks));
    const rival = teams.get(`${group} ${run}`);
    if (!rival || (team.usesMpi === rival.usesMpi ? team.seen > rival.seen : team.usesMpi)) {
      teams.set(`${group} ${run}`, {...team, group});
    }
  }
  return [...teams.values()];
}

/**
 * Each rank's time outside MPI, by group; or null if neither MPI nor OpenMP ran. Where the longest
 * rank waited longer than another, that one was outside MPI, though off the CPU.
 * @param {InRange} range @param {Sums} byUse @param {boolean} hasStacks
 */
function timesOutsideMpi(range, byUse, hasStacks) {
  const teams = mainTeams(range, byUse, hasStacks);
  if (!teams.some((team) => team.usesMpi || team.hasWorkers) ||
      teams.every((team) => team.outside === 0)) {
    return null;
  }
  /** @type {Map<number, {seen: number, outside: number}>} */
  const ranks = new Map();
  for (const team of teams) {
    const {seen = 0, outside = 0} = ranks.get(team.group) || {};
    ranks.set(team.group, {seen: seen + team.seen, outside: outside + team.outside});
  }
  const longest = [...ranks.values()].reduce((a, b) => b.seen > a.seen ? b : a);
  const longestWait = longest.seen - longest.outside;
  return new Map([...ranks].map(([group, {seen, outside}]) => {
    const missing = longest.seen - seen;
    const lead = Math.max(0, longestWait - (seen - outside));
    const spun = lead > 0 && lead >= SPINNING_SHARE * longest.seen ?
      missing * lead / longestWait : 0;
    return [group, Math.floor(outside + Math.max(Math.min(missing, lead), spun))];
  }));
}

/**
 * By what balance would save.
 * @param {InRange} range @param {number} event @param {number} count Of the groups that work.
 * @param {number} uses A bit for each that counts.
 * @returns {Spread[]}
 */
function functionSpreads(range, event, count, uses) {
  const {timed} = range;
  return range.dispersions(timed.rowsOfPoints('function', uses), event)
    .map(({seen, min, max, maxGroup, total}, place) => ({function: place,
      min: seen < count ? 0 : min, mean: total / count, max, max_group: maxGroup}))
    .filter(({max}) => max > 0)
    .sort((a, b) => (b.max - b.mean) - (a.max - a.mean) || b.max - a.max ||
      a.function - b.function);
}

/**
 * @param {InRange} range @param {ProfileReport} whole @param {Balance} balance
 * @returns {Balance}
 */
export function balanceInRange(range, whole, balance) {
  const {json} = range.timed;
  const {event} = balance;
  const uses = whole.events[event].class !== 'heap' ? json.working_uses :
    balance.by === 'thread' ? ~(1 << TIME_USES.helper) : ~0;
  const byUse = range.sumsByUse(TIME_USES.count);
  const groups = balance.groups.map((group) => ({...group, samples: 0, amount: 0, work: 0}));
  for (let row = 0; row < byUse.rows; row++) {
    const group = groups[json.threads[Math.floor(row / TIME_USES.count)].group];
    group.samples += byUse.samples(row, event);
    group.amount += byUse.amount(row, event);
    group.work += (uses >> row % TIME_USES.count & 1) * byUse.amount(row, event);
  }
  const outside =
    json.times_ranks && event === 0 && timesOutsideMpi(range, byUse, whole.has_stacks);
  const work = outside ? 'outside MPI' :
    groups.some((group) => group.work < group.amount) ? 'useful' : 'all';
  if (outside) {
    outside.forEach((time, group) => groups[group].work = time);
  }
  const workers = groups.filter((group) => !group.helper);
  const most = largest(workers.map((group) => group.work));
  /** @type {Balance} */
  const loads = {...balance, work, groups, whole: {function: null,
    min: workers.reduce((least, group) => Math.min(least, group.work), most),
    mean: groups.reduce((sum, group) => sum + group.work, 0) / workers.length, max: most,
    max_group: groups.findIndex((group) => !group.helper && group.work === most)}};
  return withLazyMembers(loads,
    {functions: () => functionSpreads(range, event, workers.length, uses)});
}
