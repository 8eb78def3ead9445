// Finds files and kernels that need more of the machine than on base, such as a newer glibc or PCIe atomics.
import type { Kernel } from '../../analysis/kernel-index.js';
import type { LinkedFile } from '../../analysis/loader.js';
import type { Words } from '../../analysis/problem.js';
import { hasOldCodeObjects, kernelsGaining } from '../../compare/traits.js';
import { TRAITS } from '../../inventory/code.js';
import { byRelease, isDriver, isOlder, vendorLibraryOf } from '../../targets/releases.js';
import { distinct } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import { listOf, quote } from '../../util/words.js';
import { kernelList } from '../gaps.js';
import { type Sides, sidesOf } from '../linking.js';
import type { Check } from '../rule.js';

/** Makes a check that reports, as one problem, all the files for which `demandsIn` lists a new requirement. */
function newDemand(
  cause: string,
  demandsIn: (sides: Sides) => (file: LinkedFile, old: LinkedFile) => string[],
  describe: (users: string, demands: string[]) => Words,
): Check<{ users: string[]; demands: string[] }> {
  return {
    *detect(scene) {
      const sides = sidesOf(scene);
      if (!sides) return;
      const demandsOf = demandsIn(sides);
      const found = sides.judged.flatMap(({ file, old }) =>
        old ? demandsOf(file, old).map((demand) => ({ path: file.path, demand })) : [],
      );
      const users = distinct(found.map(({ path }) => quote(baseName(path))));
      const demands = distinct(found.map(({ demand }) => demand));
      if (found[0]) yield { path: found[0].path, cause, change: 'other', users, demands };
    },
    describe: ({ users, demands }) =>
      describe(`${listOf(users, 3)} now ${users.length > 1 ? 'need' : 'needs'}`, demands),
  };
}

const executableStack = newDemand(
  'executable-stack',
  ({ base }) =>
    (file, old) =>
      base.isComplete && file.linking.executableStack && !old.linking.executableStack ? ['stack'] : [],
  (users) => ({
    message: `${users} an executable stack. From glibc 2.41 on, \`dlopen\` refuses such a library, so Python cannot import it.`,
    help: 'Link with `-Wl,-z,noexecstack`. The usual cause is an assembly file with no `.note.GNU-stack` section.',
  }),
);

const newerGlibc = newDemand(
  'glibc',
  ({ base, head }) => {
    const newest = base.isComplete ? distinct(base.linked.flatMap(glibcReleasesOf)).sort(byRelease).at(-1) : undefined;
    // A file is skipped if glibc is shipped with it, as in a container image.
    return (file) =>
      newest && head.named('libc.so.6', file).length === 0
        ? glibcReleasesOf(file).filter((release) => isOlder(newest, release))
        : [];
  },
  (users, releases) => ({
    message: `${users} a newer glibc than any file of the base build did. The build will not load on a distribution with a glibc older than ${releases.toSorted(byRelease).at(-1)}.`,
    help: 'Build on the oldest distribution that you support, or in a manylinux image.',
  }),
);

function glibcReleasesOf({ linking }: LinkedFile): string[] {
  const versions = linking.versionsNeeded?.flatMap((each) => each.versions) ?? [];
  // Packed relocations came with glibc 2.36.
  return versions.flatMap((each) =>
    each === 'GLIBC_ABI_DT_RELR' ? '2.36' : (/^GLIBC_([\d.]+)$/.exec(each)?.[1] ?? []),
  );
}

const newRuntime = newDemand(
  'runtime-library',
  ({ base, head }) =>
    (file, old) =>
      file.linking.needed.filter((name) => {
        const kind = vendorLibraryOf(name)?.kind;
        if (!kind || kind === 'cublas' || (!isDriver(name) && head.named(name, file).length > 0)) return false;
        const neededBefore = [...base.dependenciesOf(old).files].flatMap((each) => each?.linking?.needed ?? []);
        return !neededBefore.some((each) => vendorLibraryOf(each)?.kind === kind);
      }),
  (users, libraries) => ({
    message: `${users} ${listOf(libraries.map(quote), 3)}. On a machine without that driver or runtime, loading fails before any code can fall back to the CPU.`,
    help: 'If the build must load without a GPU, open that library with `dlopen`, or link with `-Wl,--as-needed`.',
  }),
);

const DEMANDS = {
  hostcall: {
    trait: TRAITS.hostcall,
    what: 'hostcall, the channel by which a kernel calls the CPU',
    effect: 'The launch is refused on machines without PCIe atomics, such as many virtual machines.',
    help: 'Look for a `printf`, an `assert` or a call through a pointer in device code. `-DNDEBUG` removes asserts.',
  },
  'dynamic-stack': {
    trait: TRAITS.dynamicStack,
    what: 'a dynamic stack',
    effect: 'That stack has 1 KiB unless the program raises `hipLimitStackSize`, and an overflow is not checked.',
    help: 'Look for recursion or a call through a pointer in device code.',
  },
};

/** Finds kernels that newly need hostcall or a dynamic stack, either of which can make a launch fail. */
const kernelDemands: Check<{ cause: keyof typeof DEMANDS; kernels: string[] }> = {
  *detect({ diff, policyFor }) {
    for (const change of diff?.components ?? []) {
      const { base, head } = change;
      if (!head) continue;
      // Unoptimised kernels are skipped: they all need hostcall and a dynamic stack, and `debug-build` reports them.
      const counts = ({ traits, target }: Kernel): boolean =>
        !(traits & TRAITS.unoptimised) && policyFor(head).counts(target);
      for (const cause of hasOldCodeObjects(base)
        ? (['hostcall'] as const)
        : (['hostcall', 'dynamic-stack'] as const)) {
        const kernels = kernelsGaining(DEMANDS[cause].trait, change, diff!, counts);
        if (kernels.length > 0) yield { path: head.path, component: head, cause, change: 'other', kernels };
      }
    }
  },
  describe({ cause, kernels }) {
    const { what, effect, help } = DEMANDS[cause];
    return {
      message: `${kernelList(kernels)} now ${kernels.length === 1 ? 'needs' : 'need'} ${what}. ${effect}`,
      help,
    };
  },
};

export const machineDemands = [kernelDemands, executableStack, newerGlibc, newRuntime];
