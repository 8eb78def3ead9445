import { WHOLE_SCAN } from '../../report/finding.js';
import { formatCount, listOf, quote } from '../../util/words.js';
import { abridged, type ShortPath } from '../short-paths.js';
import { sentencesOf, type Story } from '../stories.js';
import type { Allowance } from './allowance.js';
import { inline } from './markup.js';

const ICONS = { error: '❌', warning: '⚠️', notice: 'ℹ️' };
const MAX_PATHS = 8;

/** The first sentence in bold, then the rest, then what to do. What an earlier paragraph said is not said again. */
export function paragraph(story: Story, shortPath: ShortPath, allowance: Allowance): string {
  const { rule, severity, paths, message, help, waived, onBase, status } = story;
  const [lead = '', ...rest] = sentencesOf(message);
  const names = paths.slice(0, MAX_PATHS + 1).map((path) => quote(abridged(shortPath(path))));
  const where = paths.length <= 2 ? listOf(names) : `${names[0]} and ${formatCount(paths.length - 1)} more files`;
  const others =
    paths.length > 2
      ? [`The others ${paths.length > names.length ? 'include' : 'are'} ${listOf(names.slice(1))}.`]
      : [];
  const advice = waived === undefined ? sentencesOf(help) : [`Waived: ${waived}`];
  return [
    `**${waived === undefined ? `${ICONS[severity]} ` : ''}${inline(`${paths[0] === WHOLE_SCAN || lead.startsWith(where) ? '' : `${where}: `}${lead}`).trim()}**`,
    ...allowance.unsaid([...rest, ...others, ...advice]).map(inline),
    `<sub>${rule}${onBase && status === 'failing' ? ' · already on base' : ''}</sub>`,
  ].join(' ');
}
