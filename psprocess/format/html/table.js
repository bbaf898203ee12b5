// A table that sorts and searches, and puts only a page of its rows into the document.
import {formatCount, formatMany, formatPercent} from './report.js';
import {address} from './address.js';
import {bar, button, card, make, searchBox, searchMatcher, setContents, whenShown}
  from './elements.js';

export const TABLE_PAGE_ROWS = 100;

/**
 * A title as a word of the address.
 * @param {string} title
 */
function addressWord(title) {
  return title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
}

/**
 * Its order, search and length are in the address, as in "tables.lines.sort=-samples".
 * @template T
 */
export class SortedTable {
  /**
   * @param {string} title Sets it apart from the view's other tables.
   * @param {Column<T>[]} columns @param {T[]} rows In the order in which they are first shown.
   */
  constructor(title, columns, rows, firstRows = TABLE_PAGE_ROWS) {
    const prefix = `${address.view}.${addressWord(title)}`;
    this.keys = {sort: `${prefix}.sort`, search: `${prefix}.search`, rows: `${prefix}.rows`};
    this.columns = columns;
    this.rows = rows;
    this.firstRows = firstRows;
    /** @type {T[]} */
    this.sorted = rows;
    this.headings = columns.map((column, place) =>
      make('th', {scope: 'col', class: column.kind || 'number'},
        button(column.title, () => this.sortBy(place), '')));
    this.body = make('tbody');
    this.count = make('span', {role: 'status'});
    this.more = button('Show more', () => {
      address.amend({[this.keys.rows]: this.limit + TABLE_PAGE_ROWS});
      this.fill();
    });
    this.footer = make('footer', '', this.count, this.more);
    this.head = make('tr', '', this.headings);
    /** The columns' places, from the left. */
    this.order = [...columns.keys()];
    /** @type {(row: T) => boolean} */
    this.isMarked = () => false;
    this.scroller = make('div', 'scroller',
      make('table', 'data', make('thead', '', this.head), this.body));
    this.element = make('div', '', this.scroller, this.footer);
    this.sort();
    whenShown(this.element, () => {
      this.keepNamesInView();
      new ResizeObserver(() => requestAnimationFrame(() => this.keepNamesInView()))
        .observe(this.scroller);
    });
  }

  /** Names follow the figures, unless that would put them past the right edge. */
  keepNamesInView() {
    const named = this.columns.findIndex(({isName}) => isName);
    const place = named >= 0 ? named : this.columns.findIndex(({kind}) => kind === 'wide');
    const heading = this.headings[place];
    if (heading && this.order[0] !== place &&
        heading.offsetLeft + heading.offsetWidth > this.scroller.clientWidth + 1) {
      this.order = [place, ...this.order.filter((each) => each !== place)];
      this.head.prepend(heading);
      this.scroller.classList.add('names-first');
      this.fill();
    }
  }

  /** @param {(row: T) => boolean} isMarked */
  mark(isMarked) {
    this.isMarked = isMarked;
    this.fill();
  }

  get limit() {
    return address.number(this.keys.rows) || this.firstRows;
  }

  /**
   * Numbers sort downwards and text upwards; a second time reverses it.
   * @param {number} place
   */
  sortBy(place) {
    const {key, title} = this.columns[place];
    const was = this.headings[place].getAttribute('aria-sort');
    const ascending = was ? was === 'descending' :
      this.rows.length > 0 && typeof key(this.rows[0]) === 'string';
    address.record({[this.keys.sort]: (ascending ? '' : '-') + addressWord(title)});
    this.sort();
  }

  sort() {
    const order = address.get(this.keys.sort);
    const ascending = !order.startsWith('-');
    const place = this.columns.findIndex(({title}) =>
      order && addressWord(title) === order.slice(ascending ? 0 : 1));
    this.headings.forEach((heading) => heading.removeAttribute('aria-sort'));
    if (place >= 0) {
      const {key} = this.columns[place];
      this.headings[place].setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
      this.sorted = this.rows.map((row) => ({row, value: key(row)}))
        .sort((a, b) => a.value === b.value ? 0 : a.value > b.value === ascending ? 1 : -1)
        .map(({row}) => row);
    }
    this.fill();
  }

  searchBox() {
    return searchBox('Search', this.keys.search, () => {
      if (address.get(this.keys.rows)) {
        address.amend({[this.keys.rows]: null});
      }
      this.fill();
    });
  }

  fill() {
    const columns = this.order.map((place) => this.columns[place]);
    const matches = searchMatcher(this.keys.search);
    const found = !matches ? this.sorted : this.sorted.filter((row) => columns.some(({key}) => {
      const value = key(row);
      return typeof value === 'string' && matches(value);
    }));
    const shown = found.slice(0, this.limit);
    setContents(this.body, shown.map((row) => make('tr', this.isMarked(row) ? 'marked' : '',
      columns.map((column) => make('td', column.kind || 'number', column.cell(row))))));
    const all = formatMany(found.length, matches ? 'matching row' : 'row');
    this.count.textContent = shown.length ? `${formatCount(shown.length)} of ${all}` : 'No rows';
    this.more.hidden = shown.length === found.length;
    this.footer.hidden = this.more.hidden && !matches && found.length > 0;
  }
}

/**
 * @template T
 * @param {string} title @param {(row: T) => number} key @param {(value: number) => string} format
 * @returns {Column<T>}
 */
export function numberColumn(title, key, format) {
  return {title, key, cell: (row) => format(key(row))};
}

/**
 * A percentage beside its bar.
 * @template T
 * @param {string} title @param {(row: T) => number} key
 * @returns {Column<T>}
 */
export function shareColumn(title, key, tone = '') {
  return {title, key, kind: 'number share',
    cell: (row) => [bar(key(row), tone), make('span', '', formatPercent(key(row)))]};
}

/**
 * @template T
 * @param {string} title @param {Column<T>[]} columns @param {T[]} rows
 */
export function tableCard(title, columns, rows, firstRows = TABLE_PAGE_ROWS) {
  const table = new SortedTable(title, columns, rows, firstRows);
  return card(title,
    [(rows.length > 1 || address.get(table.keys.search)) && table.searchBox()], table.element);
}
