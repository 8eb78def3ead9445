// Handles packages that ship a library once for each ROCm or CUDA release, and load only the copy that fits.
import { byRelease, isOlder, type Platform } from '../targets/releases.js';
import { distinct, groupBy } from '../util/collections.js';
import { containerOf } from '../util/paths.js';
import { stemOf } from '../util/versions.js';
import { highestFirst, type Need } from './needs.js';

interface Candidate {
  /** The file's name without versions. */
  stem: string;
  needs: Need[];
  /** The newest ROCm or CUDA release that the file needs. */
  release: string;
  /** The major version of the HIP or CUDA runtime that the file links to, or else of the release that it needs. */
  major: number;
}

/** Drops the needs of a library's unused copies. The copy used is the newest that `oldest` loads, or the oldest. */
export function withoutAlternatives(needs: Need[], oldest?: (platform: Platform) => string | undefined): Need[] {
  const unused = new Set<Need>();
  for (const inPackage of groupBy(needs, ({ platform, path }) => `${platform} ${containerOf(path)}`).values()) {
    const { platform } = inPackage[0]!;
    // An AMD file can be such a copy only if it links to the HIP runtime, since its code's format names no one release.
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
    /** Maps each kernel name to the file with the fewest kernels that has it, among the files seen so far. */
    const holders = new Map<string, { holder: Candidate; size: number }>();
    for (const candidate of bestFirst) {
      const marks = marksOf(candidate);
      const shared = marks
        .flatMap((mark) => holders.get(mark) ?? [])
        .filter(({ holder }) => areRivals(holder, candidate));
      // A file is an unused copy if it and a preferred file share most kernels. Toolkits differ in a few templates.
      if (2 * shared.length > Math.max(marks.length, shared[0]?.size ?? 0))
        for (const need of candidate.needs) unused.add(need);
      for (const mark of marks)
        if (marks.length < (holders.get(mark)?.size ?? Infinity))
          holders.set(mark, { holder: candidate, size: marks.length });
    }
  }
  return needs.filter((need) => !unused.has(need));
}

/** Whether two files may be one library built for two releases. Within a major version, their names must match. */
function areRivals(a: Candidate, b: Candidate): boolean {
  return a.major !== b.major || (a.release !== b.release && a.stem === b.stem);
}

/** Returns the names by which copies of a library are recognised: its kernels, or its file name if it lists none. */
function marksOf({ needs, stem }: Candidate): string[] {
  const kernels = [...(needs[0]!.component?.kernels().names() ?? [])];
  return kernels.length > 0 ? kernels : [stem];
}
