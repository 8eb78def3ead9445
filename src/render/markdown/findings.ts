import { distinct, groupBy } from '../../util/collections.js';
import { DAMAGE, type Finding, GAP_RULES, WHOLE_SCAN } from '../../report/finding.js';

import { baseName } from '../../util/paths.js';
import { gpuName } from '../../targets/products.js';
import { vendorOf } from '../../targets/target.js';
import { listOf, quote } from '../../util/words.js';
import { inline, yamlBlock } from './markup.js';

const ICONS = { error: '❌', warning: '⚠️', notice: 'ℹ️' };
const MAX_WAIVERS = 10;

/** Findings that differ only in their target read better as one paragraph. */
export function groupFindings(findings: Finding[]): Finding[][] {
  const keyOf = ({ rule, path, target, message, waived, onBase }: Finding, index: number): string =>
    target !== undefined && (GAP_RULES.includes(rule) || rule === 'not-built')
      ? [
          rule,
          path,
          waived,
          onBase,
          message
            .replace(target, '')
            .replace(` (${gpuName(target)})`, '')
            .replace(gpuName(target), ''),
        ].join('\0')
      : String(index);
  return [...groupBy(findings.entries(), ([index, finding]) => keyOf(finding, index)).values()].map((group) =>
    group.map(([, finding]) => finding),
  );
}

/** The first sentence in bold, then the rest, then what to do. */
export function paragraph([finding, ...alike]: Finding[], markOnBase = true): string {
  const { rule, severity, path, message, help, waived, onBase } = finding!;
  const [, lead = message, rest = ''] = /^((?:[^`]|`[^`]*`)*?\.) (.*)$/s.exec(message.slice(0, 3000)) ?? [];
  const subject = path === WHOLE_SCAN ? '' : `${inline(quote(path))}: `;
  return [
    `**${waived === undefined ? `${ICONS[severity]} ` : ''}${subject}${inline(lead).trim()}**`,
    inline(rest),
    alike.length > 0
      ? inline(
          `The same holds for ${listOf(
            alike.map(({ target }) => target!),
            40,
          )}.`,
        )
      : '',
    inline(waived === undefined ? help : `Waived: ${waived}`),
    `<sub>${rule}${onBase && markOnBase ? ' · already on base' : ''}</sub>`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Config lines that would accept these findings. Damage is never intended, so it is not offered. */
export function waiversToCopy(findings: Finding[]): string[] {
  const waivable = findings.filter(({ rule }) => !DAMAGE.includes(rule));
  const entries = distinct(
    waivable.map(({ rule, path, target }) =>
      [
        `  - rule: ${rule}`,
        ...(path === WHOLE_SCAN ? [] : [`    path: '${globFor(path)}'`]),
        ...(target !== undefined && vendorOf(target) ? [`    target: '${target}'`] : []),
        '    reason: Say why this is intended',
      ].join('\n'),
    ),
  );
  if (entries.length === 0) return [];
  return [
    'Add to `.github/fatcheck.yml`:',
    yamlBlock(['waivers:', ...entries.slice(0, MAX_WAIVERS).flatMap((entry) => entry.split('\n'))]),
  ];
}

/** Outlives the next version bump. A folder's own name, often `library`, needs its parent's. */
function globFor(path: string): string {
  const name = baseName(path).includes('.') ? baseName(path) : path.replace(/\/$/, '').split('/').slice(-2).join('/');
  const glob = name.slice(-150).replace(/(?<=\.so)(\.\d+)+$|-[\da-f]{8}(?=\.)|\d+(\.\d+)+|[^\w./+-]+/g, '*');
  return `**/${glob.replace(/\*+/g, '*')}`;
}
