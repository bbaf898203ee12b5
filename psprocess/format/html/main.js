// The page: its heading, its theme, and the view that the address names, as in "#code/12".
import {baseName, formatMany, hasBalance, report} from './report.js';
import {ReportSelection} from './selection.js';
import {button, make, menu, printable, setContents} from './elements.js';
import {tablesView} from './summaries.js';
import {overviewView, runView} from './overview.js';
import {functionView} from './function.js';
import {activityView} from './activity.js';
import {loopsView} from './loops.js';
import {balanceView} from './balance.js';
import {countsView} from './counts.js';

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

class Page {
  constructor() {
    this.views = availableViews();
    this.selection = new ReportSelection(report.comparisons ? report.comparisons[0].event : 0);
    /** @type {Map<string, HTMLElement>} Kept so that going back finds a view as it was left. */
    this.shown = new Map();
    this.tabs = this.views.map(({id, title}) => make('a', {href: `#${id}`}, title));
    this.main = make('main', {tabindex: '-1'});
    this.themeButton = button('', () =>
      this.setTheme(document.documentElement.dataset.theme !== 'dark'));
    document.body.append(this.heading(), this.main, make('footer', 'faint', report.generator));

    const darkness = matchMedia('(prefers-color-scheme: dark)');
    darkness.addEventListener('change', () => this.setTheme(darkness.matches));
    addEventListener('hashchange', () => this.navigate());
    addEventListener('keydown', (event) => this.press(event));
    this.setTheme(darkness.matches);
    this.show();
  }

  heading() {
    const [run] = report.documents;
    const program = baseName(run.executable || run.source);
    const hosts = new Set(report.documents.map(({host}) => host));
    const facts = [hosts.size > 1 ? formatMany(hosts.size, 'host') : run.host, run.date,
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
        this.eventMenu(), this.themeButton)));
  }

  eventMenu() {
    const events = report.comparisons ? report.comparisons.map(({event}) => event) :
      [...(report.events || []).keys()];
    return events.length > 1 &&
      menu('Event', events.map((event) => [event, report.events[event].label]),
        this.selection.event, (event) => {
          this.selection = this.selection.withEvent(event);
          this.shown.clear();
          this.show();
        });
  }

  /** @param {boolean} dark */
  setTheme(dark) {
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    this.themeButton.textContent = dark ? 'Light' : 'Dark';
    dispatchEvent(new Event('themechange'));
  }

  show() {
    const [id, argument = ''] = location.hash.slice(1).split('/');
    const view = this.views.find((each) => each.id === id) || this.views[0];
    const key = `${view.id}/${argument}`;
    this.selection = new ReportSelection(this.selection.event, view.id, argument);
    const element = this.shown.get(key) || make('div', 'view', view.show(this.selection));
    this.shown.set(key, element);
    this.tabs.forEach((tab, place) =>
      tab.setAttribute('aria-current', String(this.views[place] === view)));
    if (!element.isConnected) {
      setContents(this.main, [element]);
      scrollTo(0, 0);
    }
  }

  /** A link or menu that led here is gone with its view, so the keyboard needs a new place. */
  navigate() {
    const from = document.activeElement;
    this.show();
    if (from && !from.isConnected) {
      const twin = this.main.querySelector(
        from instanceof HTMLSelectElement ? 'select' : 'nav [aria-current=true]');
      (twin instanceof HTMLElement ? twin : this.main).focus({preventScroll: true});
    }
  }

  showNotes() {
    location.hash = 'overview';
    this.show();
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
      location.hash = view.id;
    }
  }
}

new Page();
