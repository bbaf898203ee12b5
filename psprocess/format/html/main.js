// The page: its heading, its theme, and the view that the address names.
import {baseName, documentTotals, formatMany, hasBalance, report, setReport, wholeReport}
  from './report.js';
import {address} from './address.js';
import {currentPosition, restorePosition} from './position.js';
import {ReportSelection} from './selection.js';
import {button, link, listCard, make, menu, printable, setContents} from './elements.js';
import {tablesView} from './summaries.js';
import {overviewView, runView} from './overview.js';
import {functionView} from './function.js';
import {activityView} from './activity.js';
import {loopsView} from './loops.js';
import {balanceView} from './balance.js';
import {countsView} from './counts.js';
import {reportInRange} from './range.js';
import {timelinePanel} from './timeline.js';

/**
 * The views that this report has something for.
 * @returns {View[]}
 */
function availableViews() {
  const {counts} = report;
  /** @type {View[]} */
  const views = [
    {id: 'overview', title: 'Overview', show: counts ? () => countsView(counts) : overviewView}];
  if (!counts && report.tree.parent.length > 0) {
    views.push({id: 'tables', title: 'Tables', show: tablesView},
      {id: 'code', title: 'Code', show: functionView});
  }
  if (report.overview && report.overview.activities.length > 0) {
    views.push({id: 'activity', title: 'Activity', show: activityView});
  }
  if (!counts && report.hot_loops.length > 0) {
    views.push({id: 'loops', title: 'Loops', show: loopsView});
  }
  if (hasBalance()) {
    views.push({id: 'balance', title: 'Balance', show: balanceView});
  }
  return [...views, {id: 'run', title: 'Run and machine', show: runView}];
}

/** The events that the user can choose between. */
function availableEvents() {
  return report.comparisons ? report.comparisons.map(({event}) => event) :
    [...(report.events || []).keys()];
}

function chosenEvent() {
  const events = availableEvents();
  return events.find((event) => event === address.number('event')) || events[0] || 0;
}

/** @returns {TimelineChoice} */
function chosenTime() {
  const [left, right] = [address.number('left'), address.number('right')];
  return {from: address.number('from'), to: address.number('to'),
    shown: left !== null && right !== null && left < right ? {from: left, to: right} : null,
    colour: address.get('colour') === 'function' ? 'function' : 'activity'};
}

class Page {
  constructor() {
    this.views = availableViews();
    /** The view and its argument, as they are shown. */
    this.route = '';
    this.tabs = this.views.map(({id, title}) => link(id, title));
    this.main = make('main', {tabindex: '-1'});
    this.darkness = matchMedia('(prefers-color-scheme: dark)');
    this.themeButton = button('', () => address.navigate({theme: this.isDark ? 'light' : 'dark'}));
    this.eventMenu = availableEvents().length > 1 &&
      menu('Event', availableEvents().map((event) => [event, report.events[event].label]),
        chosenEvent(), (event) => address.navigate({event}));
    this.timeline = timelinePanel(wholeReport, ({from, to, colour, shown}) =>
      address.navigate({from, to, colour: colour === 'activity' ? null : colour,
        left: shown && shown.from, right: shown && shown.to}));
    /** What the report and the timeline were last given, since both are costly. */
    this.given = {range: '', timeline: ''};
    document.body.append(this.heading(),
      make('div', 'above', this.timeline && this.timeline.element), this.main,
      make('footer', 'faint', report.generator));

    this.darkness.addEventListener('change', () => this.show(null));
    addEventListener('click', (event) => this.followLink(event));
    addEventListener('keydown', (event) => this.press(event));
    address.start({position: currentPosition, show: (position) => this.show(position),
      recorded: () => this.updateLinks()});
  }

  get isDark() {
    const theme = address.get('theme');
    return theme ? theme === 'dark' : this.darkness.matches;
  }

  heading() {
    const [run] = report.documents;
    const program = baseName(run.executable || run.source);
    const {hosts} = documentTotals();
    const facts = [hosts > 1 ? formatMany(hosts, 'host') : run.host, run.date,
      run.annotation].filter(Boolean).join(' · ');
    document.title = printable(`${program} · psprof`);
    return make('header', 'top', make('div', '',
      make('div', 'title',
        make('span', {class: 'mark', 'aria-hidden': 'true'}, make('i'), make('i'), make('i')),
        make('h1', '', program),
        make('code', {title: printable(run.command_line || '')}, run.command_line),
        make('span', 'faint', facts)),
      make('div', 'controls',
        make('nav', {'aria-label': 'Views'}, this.tabs),
        report.notes.length > 0 &&
          button(formatMany(report.notes.length, 'note'), () => this.showNotes(), 'badge caution'),
        this.eventMenu, this.themeButton)));
  }

  showTheme() {
    const theme = this.isDark ? 'dark' : 'light';
    if (document.documentElement.dataset.theme !== theme) {
      document.documentElement.dataset.theme = theme;
      this.themeButton.textContent = this.isDark ? 'Light' : 'Dark';
      dispatchEvent(new Event('themechange'));
    }
  }

  showTime() {
    const choice = {...chosenTime(), event: chosenEvent()};
    const given = {range: `${choice.from} ${choice.to}`, timeline: JSON.stringify(choice)};
    if (given.range !== this.given.range) {
      setReport(reportInRange(wholeReport, choice.from, choice.to));
    }
    if (this.timeline && given.timeline !== this.given.timeline) {
      this.timeline.update(choice);
    }
    this.given = given;
  }

  /** @param {?Position} position Where the user left this address, if they have been here. */
  show(position) {
    const view = this.views.find(({id}) => id === address.view) || this.views[0];
    const route = () => `${view.id}/${address.argument}`;
    const kept = position || route() === this.route && currentPosition();
    const focused = document.activeElement;
    this.showTheme();
    this.showTime();
    const selection = new ReportSelection(chosenEvent());
    const isEmpty = report.range && selection.total === 0 && view.id !== 'run';
    this.tabs.forEach((tab, place) =>
      tab.setAttribute('aria-current', String(this.views[place] === view)));
    if (this.eventMenu) {
      this.eventMenu.value = String(selection.event);
    }
    setContents(this.main, [make('div', 'view', isEmpty ?
      [make('p', 'empty', 'There are no samples in this range.'), listCard('Notes', report.notes)] :
      view.show(selection))]);
    this.route = route();
    this.main.querySelectorAll('[data-awaits-size]')
      .forEach((element) => element.dispatchEvent(new Event('shown')));
    this.updateLinks();
    if (kept) {
      restorePosition(kept);
    } else {
      scrollTo(0, 0);
      this.replaceFocus(focused);
    }
  }

  /**
   * A link or menu that led here is gone with its view, so the keyboard needs a new place.
   * @param {?Element} focused
   */
  replaceFocus(focused) {
    if (focused && !focused.isConnected) {
      const twin = this.main.querySelector(
        focused instanceof HTMLSelectElement ? 'select' : 'nav [aria-current=true]');
      (twin instanceof HTMLElement ? twin : this.main).focus({preventScroll: true});
    }
  }

  /** So that a link that is copied, or opened in another tab, has the present choices too. */
  updateLinks() {
    for (const anchor of document.querySelectorAll('a')) {
      anchor.href = address.href(anchor.dataset.target || '');
    }
  }

  /** @param {MouseEvent} event */
  followLink(event) {
    const anchor = event.target instanceof Element && event.target.closest('a');
    if (anchor && !event.ctrlKey && !event.metaKey && !event.shiftKey && !event.altKey) {
      event.preventDefault();
      address.navigate(anchor.dataset.target || '');
    }
  }

  showNotes() {
    address.navigate('overview');
    const notes = this.main.querySelector('.view > :last-child');
    if (notes instanceof HTMLElement) {
      notes.tabIndex = -1;
      notes.focus();
    }
  }

  /**
   * A slash goes to the view's search, and a digit to that view.
   * @param {KeyboardEvent} event
   */
  press(event) {
    if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement ||
        event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    const search = this.main.querySelector('input');
    const view = this.views[Number(event.key) - 1];
    if (event.key === '/' && search) {
      event.preventDefault();
      search.focus();
    } else if (view) {
      address.navigate(view.id);
    }
  }
}

new Page();
