import { needsAttention, WHOLE_SCAN } from '../../report/finding.js';
import { ruleOf } from '../../rules/registry.js';
import { type ShortPath, nameFiles } from '../short-paths.js';
import { sentencesOf, type Story } from '../stories.js';
import { inline, link } from './markup.js';
import type { Room } from './room.js';

const ICONS = { error: '❌', warning: '⚠️', notice: 'ℹ️' };

/**
 * Renders a finding as a paragraph: its first sentence in bold, the rest, and what to do. Sentences that the comment
 * already has are left out. A finding that needs no action is not bold, and gets no advice.
 */
export function paragraph(story: Story, shortPath: ShortPath, room: Room, docsUrl?: string): string {
  const { rule, severity, path, otherPaths, message, help, waived, onBase } = story;
  const [first = '', ...rest] = sentencesOf(message);
  const where = nameFiles([path], shortPath);
  const lead = inline(path === WHOLE_SCAN || first.startsWith(where) ? first : `${where}: ${first}`).trim();
  const footnote = `<sub>${ruleLink(rule, docsUrl)}${onBase ? ' · already on base' : ''}</sub>`;
  const isOpen = needsAttention(story);
  const sentences = room.unsaid(rest);
  if (otherPaths.length > 0) sentences.push(`The same goes for ${nameFiles(otherPaths, shortPath, 3)}.`);
  if (isOpen) sentences.push(...room.unsaid(sentencesOf(help)));
  if (waived !== undefined) sentences.push(`Waived: ${waived}`);
  const opening = waived === undefined ? `${ICONS[severity]} ${lead}` : lead;
  return [isOpen ? `**${opening}**` : opening, ...sentences.map(inline), footnote].join(' ');
}

/** Links to a rule's entry in the docs. Only the Action knows their URL, so the CLI names the page instead. */
function ruleLink(rule: string, docsUrl: string | undefined): string {
  if (!ruleOf(rule)) return inline(rule);
  return docsUrl ? link(rule, `${docsUrl}/rules.md#${rule}`) : `docs/rules.md#${rule}`;
}
