import { groupBy } from '../util/collections.js';
import type { SkipReason } from '../inventory/inventory.js';
import { formatCount } from '../util/words.js';
import type { Rule } from './rule.js';

const KINDS: Record<SkipReason, [what: string, help: string]> = {
  'loose-object': [
    'an object file beside linked code, which would count twice',
    'To check one by itself, give its path.',
  ],
  'compiler-probe': ["one of CMake's compiler probes", 'Nothing is needed.'],
  bitcode: [
    'LLVM bitcode, as an LTO object is, and any GPU code in it cannot be inspected before linking',
    'Scan the linked file.',
  ],
  'thin-archive': ['a thin archive, which only names its members', 'Scan the objects or the linked file.'],
  'no-sections': [
    'an ELF file without a section table, so GPU code in it cannot be found',
    'Scan it before its section headers are stripped.',
  ],
  aotriton: ['an AOTriton `.aks2` pack, which fatcheck does not open', 'Check its targets another way.'],
  miopen: ['a MIOpen `.kdb` database, which fatcheck does not open', 'Check its targets another way.'],
  misnamed: [
    'named like a binary or package, but holds something else',
    'Check for an empty file, a failed download or a Git LFS pointer.',
  ],
  special: ['a pipe, socket or device', 'Nothing is needed unless it stands for a build output.'],
};

export const notInspected: Rule = {
  id: 'not-inspected',
  severity: 'notice',
  *check({ files }) {
    for (const [reason, group] of groupBy(files, ({ skipped }) => skipped)) {
      if (!reason) continue;
      const [what, help] = KINDS[reason];
      const subject =
        group.length === 1
          ? 'Not inspected. It is'
          : `Not inspected, with ${formatCount(group.length - 1)} more like it. Each is`;
      yield { path: group[0]!.path, message: `${subject} ${what}.`, help };
    }
  },
};
