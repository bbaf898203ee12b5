// What the user has done to a flame graph's stacks, and the buttons that do and undo it.
import {report} from './report.js';
import {button, make, setContents} from './elements.js';

const SHAPE_NAME_LETTERS = 40;

export class StackShape {
  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    /** @type {Map<string, string>} The keys of functions, with their names. At most one. */
    this.focused = new Map();
    /** @type {Map<string, string>} */
    this.hidden = new Map();
    this.collapses = {recursion: false, libraries: false};
    /** @type {?[string, string]} The key and the name of the selected function. */
    this.subject = null;
    this.actions = [button('Focus', () => this.focus()), button('Hide', () => this.hide())];
    this.chips = make('span', 'chips');
    this.element = make('div', 'shape', this.actions,
      report.has_stacks && this.toggle('recursion'), this.toggle('libraries'), this.chips);
  }

  /** @param {'recursion' | 'libraries'} what */
  toggle(what) {
    const element = button(`Collapse ${what}`, () => {
      this.collapses[what] = !this.collapses[what];
      element.setAttribute('aria-pressed', String(this.collapses[what]));
      this.changed();
    });
    element.setAttribute('aria-pressed', 'false');
    return element;
  }

  /** @param {string} key @param {Routine | undefined} routine */
  select(key, routine) {
    this.subject = routine ?
      [key, (routine.short_name || routine.label).slice(0, SHAPE_NAME_LETTERS)] : null;
    this.actions.forEach((action) => action.toggleAttribute('disabled', !routine));
  }

  focus() {
    if (this.subject) {
      this.focused = new Map([this.subject]);
      this.update();
    }
  }

  hide() {
    if (this.subject) {
      this.hidden.set(...this.subject);
      this.focused.delete(this.subject[0]);
      this.update();
    }
  }

  update() {
    const chips = (/** @type {string} */ verb, /** @type {Map<string, string>} */ chosen) =>
      [...chosen].map(([key, name]) => button(`${verb} ${name} ×`, () => {
        chosen.delete(key);
        this.update();
      }, 'badge'));
    setContents(this.chips, [...chips('Only', this.focused), ...chips('Without', this.hidden)]);
    this.changed();
  }
}
