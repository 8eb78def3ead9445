import { placeholderIn } from '../analysis/damage.js';
import type { Problem } from '../analysis/problem.js';
import { containerImagesIn, isInImage } from '../inventory/container-images.js';
import type { FileRecord, SkipReason } from '../inventory/inventory.js';
import { groupBy } from '../util/collections.js';
import { formatCount } from '../util/words.js';
import { fromStores } from './from-stores.js';
import type { Check, Rule } from './rule.js';

interface Reason {
  what: string;
  help: string;
  /** It may well be a build output that went wrong. */
  isSuspect?: boolean;
}

const SKIPS: Record<SkipReason, Reason> = {
  'loose-object': {
    what: 'an object file beside linked code, which would count twice',
    help: 'To check one by itself, give its path.',
  },
  'compiler-probe': { what: "one of CMake's compiler probes", help: 'Nothing is needed.' },
  bitcode: {
    what: 'LLVM bitcode, as an LTO object is, and any GPU code in it cannot be inspected before linking',
    help: 'Scan the linked file.',
  },
  'thin-archive': {
    what: 'a thin archive, which only names its members',
    help: 'Scan the objects or the linked file.',
  },
  'no-sections': {
    what: 'an ELF file without a section table, so GPU code in it cannot be found',
    help: 'Scan it before its section headers are stripped.',
  },
  aotriton: { what: 'an AOTriton pack, which the release that scanned it did not open', help: 'Scan the build again.' },
  miopen: { what: 'a MIOpen database, which the release that scanned it did not count', help: 'Scan the build again.' },
  misnamed: { what: 'named like a binary or package, but holds something else', help: 'Check for a failed download.' },
  special: { what: 'a pipe, socket or device', help: 'Nothing is needed unless it stands for a build output.' },
};

/** One problem for each kind of file. One that another rule may have spoken of stands alone. */
export const passedOver: Check<Problem & { reason: Reason; count: number; hadCode: boolean }> = {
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
      // Against a base, only one that it did not have already is news.
      const isWarning = hadCode || (reason?.isSuspect === true && diff?.files.previous(file)?.skipped !== 'misnamed');
      return reason ? { file, reason, hadCode, isWarning } : [];
    });

    const kindOf = ({ file, reason, hadCode, isWarning }: (typeof found)[number]): unknown =>
      file.faults || (hadCode && file.skipped === 'misnamed') ? file : `${reason.what} ${isWarning} ${hadCode}`;
    for (const group of groupBy(found, kindOf).values()) {
      const { file, reason, hadCode, isWarning } = group[0]!;
      const change = isWarning && diff ? 'other' : undefined;
      yield {
        path: file.path,
        severity: isWarning ? 'warning' : 'notice',
        change,
        reason,
        hadCode,
        count: group.length,
      };
    }
  },
  describe({ reason: { what, help }, count, hadCode }) {
    const subject =
      count === 1 ? 'Not inspected. It is' : `Not inspected, with ${formatCount(count - 1)} more like it. Each is`;
    return { message: `${subject} ${what}.${hadCode ? ' Base had GPU code in it.' : ''}`, help };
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
      // A container image holds thousands of files that are no part of the build.
      isSuspect: !database && !/\.(o|obj)$/.test(path) && !isInImage(path, images),
    };
  }
  if (file.foreignCode) {
    return {
      what: `a file that holds ${file.foreignCode}, which fatcheck does not read`,
      help: 'Its targets are not checked. To check them, scan the code objects or bundles that went into it.',
    };
  }
  if (unread)
    return {
      what: `${unread}, which fatcheck does not read`,
      help: 'If it has GPU code, unpack or compile it and scan the result.',
    };
  return skipped && SKIPS[skipped];
}
