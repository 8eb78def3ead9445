import { formatCount } from '../../../util/words.js';
import { visible } from '../../escape.js';

export type Child = Node | string | false | undefined;

/** `el('td.number', '12')`. Strings become text nodes, so a name is never read as markup. */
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

export function input(
  properties: Record<string, string>,
  onInput: (element: HTMLInputElement) => void,
): HTMLInputElement {
  const element = Object.assign(document.createElement('input'), properties);
  element.addEventListener('input', () => onInput(element));
  return element;
}

/** Backticks mark names. */
export function marked(text: string): Child[] {
  return text.split('`').map((piece, index) => (index % 2 === 1 ? el('code', piece) : piece));
}

/** Fills `list` with the first items, and returns the button that shows more. `draw` gets all that are shown. */
export function paged<T>(
  list: HTMLElement,
  items: T[],
  first: number,
  draw: (shown: T[]) => HTMLElement[],
): HTMLElement {
  let shown = 0;
  const show = (count: number): void => {
    list.replaceChildren(...draw(items.slice(0, (shown += count))));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${formatCount(items.length - shown)} left)`;
  };
  const more = button('more', () => show(200));
  show(first);
  return more;
}
