import { formatCount } from '../../../util/words.js';
import { visible } from '../../escape.js';

export type Child = Node | string | false | undefined;

/** Makes an element, as in `el('td.number', '12')`. Strings become text nodes, so a name is never read as markup. */
export function el(selector: string, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag!);
  element.className = classes.join(' ');
  for (const child of children) if (child) element.append(typeof child === 'string' ? visible(child) : child);
  return element;
}

export function button(selector: string, onClick: () => void, ...children: Child[]): HTMLElement {
  const element = el(`button.${selector}`, ...children);
  element.addEventListener('click', onClick);
  return element;
}

/** Sets an element's fill to the style sheet's colour variable of the given name. */
export function filled(element: HTMLElement, colour: string): HTMLElement {
  element.style.setProperty('--fill', `var(--${colour})`);
  return element;
}

/** Splits text at its backticks, and makes the names between them `code` elements. */
export function marked(text: string): Child[] {
  return text.split('`').map((piece, index) => (index % 2 === 1 ? el('code', piece) : piece));
}

/**
 * Fills `list` with the `first` items, and returns a "Show more" button that adds more. `draw` is given the items to
 * add, and all the items that will then be shown.
 */
export function paged<T>(
  list: HTMLElement,
  items: T[],
  first: number,
  draw: (added: T[], shown: T[]) => HTMLElement[],
): HTMLElement {
  const add = (count: number): HTMLElement[] => {
    const shown = items.slice(0, list.childElementCount + count);
    const rows = draw(shown.slice(list.childElementCount), shown);
    list.append(...rows);
    more.hidden = shown.length === items.length;
    more.textContent = `Show more (${formatCount(items.length - shown.length)} left)`;
    return rows;
  };
  const more = button('more', () => {
    // Focus moves to the first new row, since the button is now far below it, or hidden.
    const row = add(200)[0]!;
    (row.querySelector('button') ?? Object.assign(row, { tabIndex: -1 })).focus();
  });
  add(first);
  return more;
}
