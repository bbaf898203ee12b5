// The pieces that views are made of. Text only ever enters the page as text nodes.
import {formatPercent, fraction, moduleName, pageData, report, wholeReport} from './report.js';
import {address} from './address.js';

/**
 * Spells out control characters and changes of writing direction.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** @param {Element} parent @param {Content[]} contents */
function addContents(parent, contents) {
  for (const content of contents) {
    if (content) {
      parent.append(typeof content === 'string' ? printable(content) : content);
    }
  }
}

/** @param {Element} parent @param {Content[]} contents */
export function setContents(parent, contents) {
  parent.textContent = '';
  addContents(parent, contents);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes A string is the class.
 * @param {...(Content | Content[])} contents
 */
export function make(tag, attributes = '', ...contents) {
  const element = document.createElement(tag);
  if (typeof attributes !== 'string') {
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  } else if (attributes) {
    element.className = attributes;
  }
  addContents(element, contents.flat());
  return element;
}

/** @param {string} tag @param {Record<string, string>} attributes */
export function makeSvg(tag, attributes) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

/** @param {Content} label @param {() => void} act */
export function button(label, act, className = 'button') {
  const element = make('button', {type: 'button', class: className}, label);
  element.addEventListener('click', act);
  return element;
}

/**
 * Buttons of which one is pressed.
 * @param {string} title @param {string[]} labels @param {(choice: number) => void} choose
 */
export function switcher(title, labels, choose, first = 0) {
  const buttons = labels.map((label, choice) => button(label, () => {
    press(choice);
    choose(choice);
  }, ''));
  const press = (/** @type {number} */ choice) =>
    buttons.forEach((each, place) => each.setAttribute('aria-pressed', String(place === choice)));
  press(first);
  return make('div', {class: 'switcher', role: 'group', 'aria-label': title}, buttons);
}

/**
 * @param {string} title
 * @param {[number, string][]} options Values and their labels.
 * @param {number} chosen
 * @param {(value: number) => void} choose
 */
export function menu(title, options, chosen, choose) {
  const element = make('select', {'aria-label': title},
    options.map(([value, label]) => make('option', {value: String(value)}, label)));
  element.value = String(chosen);
  element.addEventListener('change', () => choose(Number(element.value)));
  return element;
}

/**
 * What the search with this key in the address matches, or null if it is empty.
 * @param {string} key
 */
export function searchMatcher(key) {
  const wanted = address.get(key).trim().toLowerCase();
  return wanted ? (/** @type {string} */ text) => text.toLowerCase().includes(wanted) : null;
}

/** @param {string} title @param {string} key In the address. @param {() => void} changed */
export function searchBox(title, key, changed) {
  const box = make('input', {type: 'search', placeholder: title, 'aria-label': title,
    spellcheck: 'false'});
  box.value = address.get(key);
  box.addEventListener('input', () => {
    // Back undoes a whole search, and not its last letter.
    address[address.get(key) && box.value ? 'amend' : 'record']({[key]: box.value});
    changed();
  });
  return box;
}

/**
 * A link within the report. It keeps the user's choices.
 * @param {string} target As in "code/12?line=40". @param {Content} text
 */
export function link(target, text, className = '') {
  const element = make('a', className, text);
  element.href = address.href(target);
  element.dataset.target = target;
  return element;
}

/**
 * Runs act once the element is in the page and has a size.
 * @param {HTMLElement} element @param {() => void} act
 */
export function whenShown(element, act) {
  element.dataset.awaitsSize = '';
  element.addEventListener('shown', act);
}

/** @param {Content} title @param {Content[]} tools @param {...(Content | Content[])} contents */
export function card(title, tools, ...contents) {
  return make('section', 'card', make('header', '', make('h2', '', title), tools), ...contents);
}

/** @param {string} label @param {string} value @param {Content} [remark] */
export function tile(label, value, remark, tone = '') {
  return make('div', 'tile', make('dt', '', label),
    make('dd', '', make('strong', tone, value), make('span', 'faint', remark)));
}

/**
 * A stretch of a track, between two fractions of its length.
 * @param {number} from
 */
export function stretch(from, to = from, className = '') {
  const element = make('i', className);
  element.style.left = formatPercent(from);
  element.style.width = formatPercent(to - from);
  return element;
}

/** @param {number} share */
export function bar(share, tone = '') {
  return make('span', 'track', share > 0 && stretch(0, Math.min(share, 1), tone));
}

/**
 * The span from min to max, with a tick at the mean.
 * @param {{min: number, mean: number, max: number}} range @param {number} scale
 */
export function rangeBar({min, mean, max}, scale) {
  return make('span', 'track', stretch(0, fraction(min, scale)),
    stretch(fraction(min, scale), fraction(max, scale), 'range'),
    stretch(fraction(mean, scale), undefined, 'tick'));
}

/** The heaviest modules have a hue each, in every view. */
export const MODULE_HUES = new Map(
  (report.summaries ? report.summaries.module : []).slice(0, 6)
    .map((row, place) => [row.module, [24, 208, 152, 268, 338, 50][place]]));

/** @param {?number | undefined} module */
export function moduleHue(module) {
  return typeof module === 'number' ? MODULE_HUES.get(module) : undefined;
}

/** @param {?number | undefined} module */
export function moduleTag(module, text = moduleName(module)) {
  const swatch = make('i', 'swatch');
  const hue = moduleHue(module);
  if (hue !== undefined) {
    swatch.style.background = `hsl(${hue} 72% 58%)`;
  }
  return make('span', 'module', text && swatch, text);
}

/**
 * Where a function's code is, with a line marked. The line of a function that was inlined is in
 * the listing of a caller.
 * @param {number} place @param {SourcePlace} at
 */
function codeTarget(place, {file, line}) {
  if (!line) {
    return `code/${place}`;
  }
  const holds = (/** @type {Listing} */ {sources}) => sources.some((source) =>
    source.file === file && source.lines.some((each) => each.number === line && each.amount));
  const listing = wholeReport.listings.find((each) => each.function === place) ||
    wholeReport.listings.find(holds);
  const shown = listing ? listing.function : place;
  const choices = new URLSearchParams({line: String(line)});
  if (file && file !== report.functions[shown].file) {
    choices.set('file', file);
  }
  return `code/${shown}?${choices}`;
}

/**
 * A link to a function's code, or plain text if there is no function.
 * @param {?number | undefined} place @param {string} text @param {SourcePlace} at
 */
export function functionLink(place, text, at = {}) {
  return typeof place === 'number' && place !== pageData.other_function ?
    link(codeTarget(place, at), text, 'name') : make('span', 'name', text);
}

/** @param {string} title @param {string[]} lines */
export function listCard(title, lines) {
  return lines.length > 0 &&
    card(title, [], make('ul', 'notes', lines.map((line) => make('li', '', line))));
}
