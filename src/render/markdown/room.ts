import { plural } from '../../util/words.js';

/** The limits on list lengths for one draft of the PR comment, and the sentences that the draft already contains. */
export class Room {
  private readonly said = new Set<string>();

  constructor(
    /** The length of each list of details: files, kernels and findings that need no action. */
    readonly details: number,
    /** The length of each list that a reader must act on. */
    readonly actions: number,
  ) {}

  /** Returns the sentences that the draft does not have yet, and remembers them. */
  unsaid(sentences: string[]): string[] {
    return sentences.filter((sentence) => !this.said.has(sentence) && this.said.add(sentence));
  }
}

/** Renders the first `max` items and a line on how many are not shown, to which `omitted` is added. */
export function firstOf<T>(
  items: T[],
  max: number,
  noun: string,
  render: (shown: T[]) => string[],
  omitted = 0,
): string[] {
  const shown = items.slice(0, max);
  return [...(shown.length > 0 ? render(shown) : []), ...notShown(items.length - shown.length + omitted, noun)];
}

export function notShown(count: number, noun: string): string[] {
  return count > 0 ? [`_${plural(count, `more ${noun}`)} not shown._`] : [];
}
