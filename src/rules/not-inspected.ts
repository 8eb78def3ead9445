import { placeholderIn } from '../build/damage.js';
import type { FileRecord, SkipReason } from '../inventory/inventory.js';
import { groupBy } from '../util/collections.js';
import { formatCount } from '../util/words.js';
import type { Rule } from './rule.js';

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

export const notInspected: Rule = {
  title: 'files not inspected',
  kind: 'advice',
  severity: 'notice',
  gravest: 'warning',
  *check(context) {
    const { build, diff } = context;
    const hadCode = new Set(diff?.unread.flatMap(({ files }) => files.map((file) => diff.files.get(file))));
    const predecessors = new Map([...(diff?.files ?? [])].map(([from, to]) => [to, from]));
    const images = build.inventory.files.filter(({ form }) => form === 'image');
    const isInImage = (path: string): boolean => images.some((image) => path.startsWith(`${image.path}!/`));
    const passedOver = build.inventory.files.flatMap((file) => {
      const reason = reasonFor(file, isInImage);
      if (!reason || context.reported(['corrupt-file', 'lost-target'], file.path).length > 0) return [];
      // Against a base, only one that it did not have already is news.
      const isWarning =
        hadCode.has(file) || (reason.isSuspect === true && predecessors.get(file)?.skipped !== 'misnamed');
      return { path: file.path, ...reason, isWarning, isLoss: hadCode.has(file) };
    });

    for (const group of groupBy(
      passedOver,
      ({ what, isWarning, isLoss }) => `${what} ${isWarning} ${isLoss}`,
    ).values()) {
      const { path, what, help, isWarning, isLoss } = group[0]!;
      const subject =
        group.length === 1
          ? 'Not inspected. It is'
          : `Not inspected, with ${formatCount(group.length - 1)} more like it. Each is`;
      const message = `${subject} ${what}.${isLoss ? ' Base had GPU code in it.' : ''}`;
      yield {
        path,
        severity: isWarning ? 'warning' : 'notice',
        compared: isWarning && diff !== undefined,
        message,
        help,
      };
    }
  },
};

function reasonFor(file: FileRecord, isInImage: (path: string) => boolean): Reason | undefined {
  const { skipped, unread, placeholder, database, path, size } = file;
  if ((skipped === 'misnamed' || database) && (placeholder || size === 0)) {
    return {
      what: `named like a binary or package, but is ${placeholderIn(file)}`,
      help:
        placeholder === 'lfs'
          ? 'Run `git lfs pull`, or set `lfs: true` for the checkout.'
          : 'Check the step that builds, downloads or copies it.',
      // A container image holds thousands of files that are no part of the build.
      isSuspect: !database && !/\.(o|obj)$/.test(path) && !isInImage(path),
    };
  }
  if (unread)
    return {
      what: `${unread}, which fatcheck does not read`,
      help: 'If it has GPU code, unpack or compile it and scan the result.',
    };
  return skipped && SKIPS[skipped];
}
