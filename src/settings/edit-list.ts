// Edits a list of GPUs in a config, and keeps its spelling: `gfx942;gfx1100`, `[MI300X, RX 7900]` or `8.0 9.0+PTX`.
import { type Document, isScalar, isSeq, type Node } from 'yaml';
import { expandEntry } from '../targets/list.js';
import { entriesOfList } from '../targets/products.js';
import { REAL } from '../targets/serves.js';

const SEPARATOR = / *[;,] *\n?|\n/;

export function editList(document: Document, list: Node, dropped: string[], added: string[]): void {
  if (isScalar(list)) {
    const { items, separator } = itemsOf(String(list.value));
    list.value = [...items.flatMap((item) => without(item, dropped)), ...added].join(separator);
  } else if (isSeq<Node>(list)) {
    for (const item of list.items) editList(document, item, dropped, []);
    const kept = list.items.filter((item) => !isScalar(item) || item.value !== '');
    list.items = [...kept, ...added.map((gpu) => document.createNode(gpu))];
  }
}

function itemsOf(text: string): { items: string[]; separator: string } {
  const separator = SEPARATOR.exec(text)?.[0];
  if (separator) return { items: text.split(SEPARATOR), separator };
  const items = entriesOfList(text);
  return { items, separator: items.length > 1 ? ' ' : ';' };
}

/** Removes GPUs from one list item. A family name that loses a member is replaced by its remaining GPUs. */
function without(item: string, dropped: string[]): string[] {
  const entries = entriesOfList(item);
  const kept = entries.flatMap((entry) => {
    const gpus = expandEntry(entry) ?? [];
    const rest = gpus.filter((gpu) => !dropped.includes(gpu.replace(REAL, '')));
    return rest.length === gpus.length ? entry : rest;
  });
  return kept.join() === entries.join() ? [item] : kept;
}
