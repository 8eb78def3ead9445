import { plural } from '../../util/words.js';

/** How much one attempt at the comment may show, and what it has said so far. */
export class Allowance {
  private readonly said = new Set<string>();

  constructor(
    readonly rows: number,
    readonly errors: number,
  ) {}

  /** Renders the first items of a list, and says how many more there are. `omitted` are not even in the list. */
  some<T>(items: readonly T[], noun: string, render: (shown: T[]) => string[], omitted = 0, max = this.rows): string[] {
    const shown = items.slice(0, max);
    const more = items.length - shown.length + omitted;
    const nouns = `${noun.replace(/y$/, 'ie')}s`;
    const note = `_${plural(more, `more ${noun}`, `more ${nouns}`)} not shown._`;
    return [...(shown.length > 0 ? render(shown) : []), ...(more > 0 ? [note] : [])];
  }

  /** What a reader must act on gives way only to GitHub's own limit. */
  vital<T>(items: readonly T[], noun: string, render: (shown: T[]) => string[]): string[] {
    return this.some(items, noun, render, 0, this.errors);
  }

  /** The sentences that the comment does not have yet. */
  unsaid(sentences: string[]): string[] {
    return sentences.filter((sentence) => !this.said.has(sentence) && this.said.add(sentence));
  }
}
