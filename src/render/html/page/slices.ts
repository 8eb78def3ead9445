import { groupBy } from '../../../util/collections.js';
import type { Change } from '../../../report/report.js';
import type { ComponentData, Label, PageData } from '../page-data.js';

/** The bytes of one label, in one component, for one target. */
export interface Slice extends Change {
  component: ComponentData;
  target: string;
  /** The template, or else the label's own text. */
  family: string;
  label: Label;
}

/** The ways to divide slices, from the outside in. */
export const LEVELS = ['component', 'target', 'family', 'label'] as const;
export type Level = (typeof LEVELS)[number];

/** What the reader has zoomed in on. */
export type Focus = Partial<Pick<Slice, Level>>;

export interface Group extends Change {
  slices: Slice[];
  /** Any of them, for what they have in common. */
  first: Slice;
  /** Bytes that came plus bytes that went, so that opposite changes do not cancel. */
  moved: number;
}

export function slicesOf({ components, targets, labels }: PageData): Slice[] {
  return components.flatMap((component) =>
    component.cells.flatMap((cell, column) =>
      cell.label.map((index, row) => {
        const label = labels[index]!;
        const family = label.template ?? label.text;
        return {
          component,
          target: targets[column]!.name,
          family,
          label,
          base: cell.base[row]!,
          head: cell.head[row]!,
        };
      }),
    ),
  );
}

/** Keeps the slices that have every word of the query in their name, file or target. */
export function search(slices: Slice[], query: string): Slice[] {
  let found = slices;
  for (const word of query.toLowerCase().match(/\S+/g) ?? []) {
    const answers = new Map<string, boolean>();
    const has = (text: string): boolean => {
      if (!answers.has(text)) answers.set(text, text.toLowerCase().includes(word));
      return answers.get(text)!;
    };
    found = found.filter(({ component, target, family, label }) =>
      [component.path, target, family, label.text].some(has),
    );
  }
  return found;
}

export function within(slices: Slice[], focus: Focus): Slice[] {
  const levels = LEVELS.filter((level) => focus[level] !== undefined);
  return slices.filter((slice) => levels.every((level) => slice[level] === focus[level]));
}

export function divide(slices: Slice[], level: Level): Group[] {
  return [...groupBy(slices, (slice) => slice[level]).values()].map(groupOf);
}

export function groupOf(slices: Slice[]): Group {
  const group = { slices, first: slices[0]!, base: 0, head: 0, moved: 0 };
  for (const { base, head } of slices) {
    group.base += base;
    group.head += head;
    group.moved += Math.abs(head - base);
  }
  return group;
}

export function nameAt(level: Level, slice: Focus): string {
  return (level === 'component' ? slice.component?.path : level === 'label' ? slice.label?.text : slice[level]) ?? '';
}
