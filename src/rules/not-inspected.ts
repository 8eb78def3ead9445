import { placeholderIn } from '../analysis/damage.js';
import { containerImagesIn, type FileRecord, isInImage, type SkipReason } from '../inventory/inventory.js';
import { groupBy } from '../util/collections.js';
import { formatCount } from '../util/words.js';
import { fromStores } from './from-stores.js';
import type { Check, Rule } from './rule.js';

interface Reason {
  what: string;
  help: string;
  /** Whether the file is likely a build output that went wrong, such as an empty `.so`. */
  isSuspect?: boolean;
}

const SKIPS: Record<SkipReason, [what: string, help: string]> = {
  'loose-object': ['an object file beside linked code, which would count twice', 'To check an object, give its path.'],
  'compiler-probe': ["one of CMake's compiler probes", 'Nothing is needed.'],
  bitcode: [
    'LLVM bitcode, such as an LTO object, whose GPU code cannot be read before linking',
    'Scan the linked file.',
  ],
  'thin-archive': ['a thin archive, which only names its members', 'Scan the objects or the linked file.'],
  'no-sections': ['an ELF file without a section table', 'Scan the file before its section headers are stripped.'],
  aotriton: ['an AOTriton pack, which an older fatcheck did not open', 'Scan the build again.'],
  miopen: ['a MIOpen database, which an older fatcheck did not count', 'Scan the build again.'],
  misnamed: ['named like a binary or package, but holds something else', 'Check for a failed download.'],
  special: ['a pipe, socket or device', 'Nothing is needed unless a build output should be at this path.'],
};

/** Reports skipped files, one problem for each reason. A damaged file gets its own, so that its error can hide it. */
export const passedOver: Check<{ reason: Reason; count: number; hadCode: boolean }> = {
  *detect({ build, diff }) {
    const withCode = new Set(
      diff?.components.flatMap(({ state, base }) =>
        state === 'unreadable' ? base.files.map((file) => diff.files.next(file)) : [],
      ),
    );
    const images = containerImagesIn(build.inventory.files);
    const found = build.inventory.files.flatMap((file) => {
      const reason = reasonFor(file, images);
      const hadCode = withCode.has(file);
      // A file that only looks like a binary is a warning, unless it was no binary on base either.
      const isWarning = hadCode || (reason?.isSuspect === true && diff?.files.previous(file)?.skipped !== 'misnamed');
      return reason ? { file, reason, hadCode, isWarning } : [];
    });

    const kindOf = ({ file, reason, hadCode, isWarning }: (typeof found)[number]): unknown =>
      file.faults || (hadCode && file.skipped === 'misnamed') ? file : `${reason.what} ${isWarning} ${hadCode}`;
    for (const group of groupBy(found, kindOf).values()) {
      const { file, reason, hadCode, isWarning } = group[0]!;
      const change = isWarning && diff ? 'other' : undefined;
      const severity = isWarning ? 'warning' : 'notice';
      yield { path: file.path, severity, change, gist: reason.what, reason, hadCode, count: group.length };
    }
  },
  describe({ reason: { what, help }, count, hadCode }) {
    const subject =
      count === 1
        ? 'The file was not inspected. It is'
        : `The file and ${formatCount(count - 1)} more like it were not inspected. Each is`;
    return { message: `${subject} ${what}.${hadCode ? ' In the base build it had GPU code.' : ''}`, help };
  },
};

export const notInspected: Rule = {
  title: 'files not inspected',
  severity: 'notice',
  gravest: 'warning',
  checks: [passedOver, fromStores('not-inspected')],
};

function reasonFor(file: FileRecord, images: Set<string>): Reason | undefined {
  const { skipped, unread, placeholder, database, path, size } = file;
  if ((skipped === 'misnamed' || database) && (placeholder || size === 0)) {
    return {
      what: `named like a binary or package, but is ${placeholderIn(file)}`,
      help:
        placeholder === 'lfs'
          ? 'Run `git lfs pull`, or set `lfs: true` for the checkout.'
          : 'Check the step that builds, downloads or copies it.',
      // An empty file in a container image is not suspect, since most of an image is no part of the build.
      isSuspect: !database && !/\.(o|obj)$/.test(path) && !isInImage(path, images),
    };
  }
  if (file.foreignCode) {
    return {
      what: `a file that holds ${file.foreignCode}, which fatcheck does not read`,
      help: 'To check the targets of that code, scan the code objects or bundles that went into the file.',
    };
  }
  const help = 'If the file has GPU code, unpack or compile it and scan the result.';
  if (unread) return { what: `${unread}, which fatcheck does not read`, help };
  return skipped && { what: SKIPS[skipped][0], help: SKIPS[skipped][1] };
}
