// How far the page and its panes are scrolled, and what has the focus. A view is built anew for
// each visit, and the same address gives the same elements, so they are found by their indexes.

const SCROLLING_PARTS = 'main .flame, main .pane, main .scroller';

/** @returns {Position} */
export function currentPosition() {
  const focus = [];
  for (let element = document.activeElement; element && element.parentElement;
    element = element.parentElement) {
    focus.unshift([...element.parentElement.children].indexOf(element));
  }
  return {
    page: scrollY,
    parts: [...document.querySelectorAll(SCROLLING_PARTS)]
      .map((part) => [part.scrollLeft, part.scrollTop]),
    focus,
  };
}

/** @param {Position} position */
export function restorePosition({page, parts, focus}) {
  /** @type {Element | undefined} */
  let element = document.documentElement;
  for (const index of focus) {
    element = element && element.children[index];
  }
  if (element instanceof HTMLElement) {
    element.focus({preventScroll: true});
  }
  document.querySelectorAll(SCROLLING_PARTS).forEach((part, index) => {
    [part.scrollLeft, part.scrollTop] = parts[index] || [0, 0];
  });
  scrollTo(0, page);
}
