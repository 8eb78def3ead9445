import { entryOf } from '../../util/collections.js';
import { listOf, plural } from '../../util/words.js';

/** How many items of each list one attempt at the comment may show, and what it has left out. */
export class Allowance {
  private readonly dropped = new Map<string, number>();

  constructor(private readonly perList: number) {}

  /** What a reader must act on gets more room than a table, and keeps some for longest. */
  take<T>(items: readonly T[], noun: string, isVital = false): T[] {
    const count = Math.floor(isVital ? 4 * this.perList : this.perList);
    if (items.length > count) this.dropped.set(noun, entryOf(this.dropped, noun, () => 0) + items.length - count);
    return items.slice(0, count);
  }

  /** The line that says what was left out, if anything was. */
  notice(): string[] {
    if (this.dropped.size === 0) return [];
    const what = listOf([...this.dropped].map(([noun, count]) => plural(count, noun)));
    return [`_Left out to fit the size limit: ${what}. The JSON report has them all._`];
  }
}
