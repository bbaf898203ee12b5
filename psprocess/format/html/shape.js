// What the user has done to a flame graph's stacks, and the buttons that do and undo it.
import {report} from './report.js';
import {address} from './address.js';
import {button, make, setContents} from './elements.js';

const SHAPE_NAME_LETTERS = 40;

/** The address has the functions in "focus" and "hide", by their places in routines. */
export class StackShape {
  /** @param {FrameNames} names @param {() => void} changed */
  constructor(names, changed) {
    this.names = names;
    this.changed = changed;
    /** The selected function, or -1. */
    this.subject = -1;
    this.actions = [button('Focus', () => this.focus()), button('Hide', () => this.hide())];
    this.chips = make('span', 'chips');
    this.element = make('div', 'shape', this.actions,
      report.has_stacks && this.toggle('recursion'), this.toggle('libraries'), this.chips);
    this.showChips();
  }

  /** @param {'focus' | 'hide'} key */
  chosen(key) {
    return address.indexes(key).filter((name) => name < this.names.keys.length);
  }

  /** @returns {Shape} */
  get current() {
    const keys = (/** @type {'focus' | 'hide'} */ key) =>
      new Set(this.chosen(key).map((name) => this.names.keys[name]));
    return {focused: keys('focus'), hidden: keys('hide'), collapses: {
      recursion: address.get('recursion') === 'collapsed',
      libraries: address.get('libraries') === 'collapsed'}};
  }

  /** @param {'recursion' | 'libraries'} what */
  toggle(what) {
    const show = () => element.setAttribute('aria-pressed', String(this.current.collapses[what]));
    const element = button(`Collapse ${what}`, () => {
      this.update({[what]: this.current.collapses[what] ? null : 'collapsed'});
      show();
    });
    show();
    return element;
  }

  /** @param {number} name */
  select(name) {
    this.subject = name;
    this.actions.forEach((action) => action.toggleAttribute('disabled', name < 0));
  }

  focus() {
    if (this.subject >= 0) {
      this.update({focus: [this.subject]});
    }
  }

  hide() {
    if (this.subject >= 0) {
      this.update({hide: [...this.without('hide', this.subject), this.subject],
        focus: this.without('focus', this.subject)});
    }
  }

  /** @param {'focus' | 'hide'} key @param {number} name */
  without(key, name) {
    return this.chosen(key).filter((each) => this.names.keys[each] !== this.names.keys[name]);
  }

  /** @param {Choices} changes */
  update(changes) {
    address.record({...changes, zoom: null, ranks: null, frame: null});
    this.showChips();
    this.changed();
  }

  showChips() {
    const chips = (/** @type {string} */ verb, /** @type {'focus' | 'hide'} */ key) =>
      this.chosen(key).map((name) => {
        const {short_name: shortName, label} = this.names.routines[name];
        return button(`${verb} ${(shortName || label).slice(0, SHAPE_NAME_LETTERS)} ×`,
          () => this.update({[key]: this.without(key, name)}), 'badge');
      });
    setContents(this.chips, [...chips('Only', 'focus'), ...chips('Without', 'hide')]);
  }
}
