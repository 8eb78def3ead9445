// A package may hold one library several times, each for another release, and load the one that fits the machine.
import { byRelease, isOlder, type Platform } from '../targets/releases.js';
import { distinct, groupBy } from '../util/collections.js';
import { containerOf } from '../util/paths.js';
import { stemOf } from '../util/versions.js';
import { highestFirst, type Need } from './needs.js';

interface Candidate {
  /** The file's name without versions. */
  stem: string;
  needs: Need[];
  /** The highest release that it needs. */
  release: string;
  /** The major version of its runtime library, or else of `release`. */
  major: number;
}

/** Keeps the needs of one file from each set of alternatives: the newest that `oldest` loads, or else the least demanding. */
export function withoutAlternatives(needs: Need[], oldest?: (platform: Platform) => string | undefined): Need[] {
  const unused = new Set<Need>();
  for (const inPackage of groupBy(needs, ({ platform, path }) => `${platform} ${containerOf(path)}`).values()) {
    const { platform } = inPackage[0]!;
    // The form of AMD code alone does not say which release a file is meant for.
    const candidates = [...groupBy(highestFirst(inPackage, platform), ({ path }) => path)]
      .filter(([, own]) => platform === 'cuda' || own.some(({ runtime }) => runtime))
      .map(([path, own]): Candidate => {
        const { release } = own[0]!;
        const major = own.find(({ runtime }) => runtime)?.runtime?.major ?? parseInt(release);
        return { stem: stemOf(path), needs: own, release, major };
      })
      .sort((a, b) => a.major - b.major || byRelease(a.release, b.release));
    if (distinct(candidates.map(({ major, release }) => `${major} ${release}`)).length < 2) continue;

    const isLoaded = ({ release }: Candidate): boolean => !isOlder(oldest?.(platform) ?? '0', release);
    const bestFirst = [...candidates.filter(isLoaded).reverse(), ...candidates.filter((each) => !isLoaded(each))];
    /** For each kernel, the smallest preferred file that holds it. */
    const holders = new Map<string, { holder: Candidate; size: number }>();
    for (const candidate of bestFirst) {
      const marks = marksOf(candidate);
      const shared = marks
        .flatMap((mark) => holders.get(mark) ?? [])
        .filter(({ holder }) => areRivals(holder, candidate));
      // Two toolkits instantiate slightly different templates, so most of the kernels of each file are enough.
      if (2 * shared.length > Math.max(marks.length, shared[0]?.size ?? 0))
        for (const need of candidate.needs) unused.add(need);
      for (const mark of marks)
        if (marks.length < (holders.get(mark)?.size ?? Infinity))
          holders.set(mark, { holder: candidate, size: marks.length });
    }
  }
  return needs.filter((need) => !unused.has(need));
}

/** Within a major version the names must match too, since a library and its test program may differ in what they need. */
function areRivals(a: Candidate, b: Candidate): boolean {
  return a.major !== b.major || (a.release !== b.release && a.stem === b.stem);
}

/** The file's kernels, or its name if it lists none. */
function marksOf({ needs, stem }: Candidate): string[] {
  const kernels = [...(needs[0]!.component?.kernels().names() ?? [])];
  return kernels.length > 0 ? kernels : [stem];
}
