// The page's address, which holds all that the user has chosen, and the browser's history of it.
//
// An address is "#view/argument?key=value&...". A control that redraws itself calls record, and
// any other calls navigate, after which the page is built anew from the address.

/** Browsers ignore or refuse a page that writes its history 100 times in this period. */
const HISTORY_PERIOD_MS = 10000;
const HISTORY_WRITES = 60;
/** The choices that belong to one function's code, and that a link leaves behind. */
const CODE_KEYS = /^(line$|file$|code\.)/;

/** @param {string} text Without its "#". */
function parseAddress(text) {
  const [route, ...query] = text.split('?');
  return {route, choices: new URLSearchParams(query.join('?'))};
}

/** @param {string} route @param {URLSearchParams} choices */
function formatAddress(route, choices) {
  const query = String(choices);
  return `#${route || 'overview'}${query && '?'}${query}`;
}

class Address {
  constructor() {
    this.current = parseAddress(location.hash.slice(1));
    /** @type {Visitor} */
    this.visitor = {position: () => null, show: () => {}, recorded: () => {}};
    /** @type {Map<number, ?Position>} Where the user left each entry of the history. */
    this.positions = new Map();
    this.entry = 0;
    /** @type {number[]} The times of the recent writes. */
    this.writes = [];
    this.delayedWrite = 0;
  }

  get view() {
    return this.current.route.split('/')[0] || 'overview';
  }

  get argument() {
    return this.current.route.split('/')[1] || '';
  }

  /**
   * Spells out the argument that a view took by default.
   * @param {string} argument
   */
  setArgument(argument) {
    if (argument !== this.argument) {
      this.current.route = `${this.view}/${argument}`;
      this.write('replaceState');
    }
  }

  /** @param {string} key @returns {string} Empty for the default. */
  get(key) {
    return this.current.choices.get(key) || '';
  }

  /** @param {string} key @returns {?number} */
  number(key) {
    const text = this.get(key).trim();
    return text && Number.isFinite(Number(text)) && Number(text) >= 0 ? Number(text) : null;
  }

  /**
   * A list of whole numbers, written "3.14.2".
   * @param {string} key
   */
  indexes(key) {
    return this.get(key).split('.').filter((text) => /^\d+$/.test(text)).map(Number);
  }

  /**
   * Where a link leads, with the present choices.
   * @param {string} target As in "code/12?line=40".
   */
  href(target) {
    const {route, choices} = parseAddress(target);
    const kept =
      [...this.current.choices].filter(([key]) => !CODE_KEYS.test(key) && !choices.has(key));
    return formatAddress(route, new URLSearchParams([...kept, ...choices]));
  }

  /**
   * Shows the page, and shows it again whenever the user moves through the history.
   * @param {Visitor} visitor
   */
  start(visitor) {
    this.visitor = visitor;
    history.scrollRestoration = 'manual';
    addEventListener('popstate', () => {
      this.positions.set(this.entry, visitor.position());
      this.arrive();
    });
    addEventListener('beforeunload', () => this.leave());
    this.arrive();
  }

  arrive() {
    const {entry = Math.random(), position = null} = history.state || {};
    this.entry = entry;
    this.current = parseAddress(location.hash.slice(1));
    clearTimeout(this.delayedWrite);
    history.replaceState({entry, position}, '');
    this.visitor.show(this.positions.get(entry) || position);
  }

  /** @param {'pushState' | 'replaceState'} method @param {?Position} position */
  write(method, position = null) {
    clearTimeout(this.delayedWrite);
    this.writes.push(performance.now());
    history[method]({entry: this.entry, position}, '',
      formatAddress(this.current.route, this.current.choices));
  }

  /** The entry keeps the position too, since a reload empties this.positions. */
  leave() {
    const position = this.visitor.position();
    this.positions.set(this.entry, position);
    this.write('replaceState', position);
  }

  /** @param {string} href */
  push(href) {
    if (href !== formatAddress(this.current.route, this.current.choices)) {
      this.leave();
      this.entry = Math.random();
      this.current = parseAddress(href.slice(1));
      this.write('pushState');
    }
  }

  /** @param {Choices} changes */
  changed(changes) {
    const choices = new URLSearchParams(this.current.choices);
    for (const [key, value] of Object.entries(changes)) {
      const text = Array.isArray(value) ? value.join('.') : value === null ? '' : String(value);
      if (text) {
        choices.set(key, text);
      } else {
        choices.delete(key);
      }
    }
    return formatAddress(this.current.route, choices);
  }

  /**
   * Notes a step that Back undoes. Call it before the page changes.
   * @param {Choices} changes
   */
  record(changes) {
    this.push(this.changed(changes));
    this.visitor.recorded();
  }

  /**
   * Notes a change that is too small for a step of its own, such as a letter of a search.
   * @param {Choices} changes
   */
  amend(changes) {
    this.current = parseAddress(this.changed(changes).slice(1));
    this.writes = this.writes.filter((time) => time > performance.now() - HISTORY_PERIOD_MS);
    if (this.writes.length < HISTORY_WRITES) {
      this.write('replaceState');
    } else {
      clearTimeout(this.delayedWrite);
      this.delayedWrite = setTimeout(() => this.write('replaceState'), 300);
    }
    this.visitor.recorded();
  }

  /** @param {string | Choices} where A link's target, or changes to this view's choices. */
  navigate(where) {
    this.push(typeof where === 'string' ? this.href(where) : this.changed(where));
    this.visitor.show(null);
  }
}

export const address = new Address();
