// A package may hold one library twice, for two major versions of a runtime, and load the one that fits the machine.
import type { Platform } from '../targets/releases.js';
import { groupBy } from '../util/collections.js';
import { containerOf } from '../util/paths.js';
import { stemOf } from '../util/versions.js';
import { type Need, releaseFor } from './needs.js';

/** Leaves one of each set of alternatives: the newest that `oldest` loads, or else the one that needs least. */
export function withoutAlternatives(
  needs: Need[],
  oldest: (platform: Platform) => string | undefined = () => undefined,
): Need[] {
  const unused = new Set<Need>();
  for (const inPackage of groupBy(needs, ({ platform, path }) => `${platform} ${containerOf(path)}`).values()) {
    const limit = parseInt(oldest(inPackage[0]!.platform) ?? '0');
    const rankOf = (major: number): number => (major <= limit ? limit - major : major);
    const files = [...groupBy(inPackage, ({ path }) => path).values()].flatMap((own) => {
      const major = majorOf(own);
      return major === undefined ? [] : { own, rank: rankOf(major) };
    });
    const ranks = [...groupBy(files, ({ rank }) => rank)].sort(([a], [b]) => a - b).map(([, same]) => same);
    /** For each mark, how many the smallest file with it has. */
    const preferred = new Map<string, number>();
    for (const same of ranks.length > 1 ? ranks : []) {
      const marks = same.map(({ own }) => marksOf(own[0]!));
      for (const [index, { own }] of same.entries()) {
        // Two toolkits instantiate slightly different templates, so most kernels of each are enough.
        const shared = marks[index]!.filter((mark) => preferred.has(mark));
        if (2 * shared.length > Math.max(marks[index]!.length, preferred.get(shared[0]!) ?? 0))
          for (const need of own) unused.add(need);
      }
      for (const own of marks)
        for (const mark of own) preferred.set(mark, Math.min(own.length, preferred.get(mark) ?? Infinity));
    }
  }
  return needs.filter((need) => !unused.has(need));
}

/** With a static runtime, the cubins tell. */
function majorOf(needs: Need[]): number | undefined {
  const cubins = needs.find(({ platform, cause }) => platform === 'cuda' && cause === 'code-object-version');
  return needs.find(({ library }) => library)?.library!.major ?? (cubins && parseInt(releaseFor(cubins)!));
}

/** Its kernels, or where it lists none, its name. */
function marksOf({ component, path }: Need): string[] {
  const kernels = [...(component?.kernels().names() ?? [])];
  return kernels.length > 0 ? kernels : [stemOf(path)];
}
