import { markdownTable } from 'markdown-table';
import { maxBy } from '../../util/collections.js';
import { shorten } from '../../util/words.js';
import { logText } from '../escape.js';
import type { Table } from '../tables/table.js';

const MAX_TEXT = 1500;
const ZERO_WIDTH = '&#8203;';

/** Escapes text for Markdown, table cells included. Names in backticks become code spans. */
export function inline(text: string): string {
  const parts = logText(shorten(text, MAX_TEXT)).split('`');
  let result = '';
  parts.forEach((part, index) => {
    const isName = index % 2 === 1 && index < parts.length - 1 && part.trim() !== '';
    // A space separates adjacent code spans, since Markdown would read their two backticks as one delimiter.
    result += isName ? `${result.endsWith('`') ? ' ' : ''}${code(part)}` : prose(part);
  });
  return result;
}

/** Makes a code span that is safe in a table. Pipes are escaped, and backslashes before them become a lookalike. */
function code(name: string): string {
  return `\`${name.replace(/\\(?=\\*\|)/g, '⧵').replaceAll('|', '\\|')}\``;
}

/** Escapes plain text for Markdown. A zero-width space breaks @mentions, #123 and URLs, as a backslash does not. */
function prose(text: string): string {
  return text
    .replace(/[\\*[\]|~$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/@|#(?=\d)|:(?=\/\/)|www(?=\.)|\bGH(?=-\d)/gi, `$&${ZERO_WIDTH}`)
    .replace(/^\s*(?=[-+#=]\s|#|\d+[.)]\s)/, ZERO_WIDTH);
}

export function table({ header, wordColumns, rows }: Table): string {
  const align = header.map((_, column) => (column < wordColumns ? 'l' : 'r'));
  return markdownTable([header, ...rows.map((row) => row.map(inline))], { align, alignDelimiters: false });
}

/** A collapsed `<details>` section of a comment. The title is not escaped, so it must be our own text. */
export interface Fold {
  title: string;
  blocks: string[];
}

export function folded({ title, blocks }: Fold): string[] {
  return blocks.length === 0 ? [] : [`<details><summary>${title}</summary>\n\n${blocks.join('\n\n')}\n\n</details>`];
}

/** Returns a collapsible section's title and contents as plain blocks, for use inside another such section. */
export function opened({ title, blocks }: Fold): string[] {
  return blocks.length === 0 ? [] : [`**${title}**`, ...blocks];
}

export function link(text: string, url: string): string {
  return `[${text}](${encodeURI(decodeURI(url)).replaceAll(')', '%29')})`;
}

/** Makes a fenced code block. The fence is longer than any run of backticks inside, so no line can end the block. */
export function codeBlock(language: string, lines: string[]): string {
  const fence = `${maxBy(lines.join('\n').match(/`{3,}/g) ?? [], ({ length }) => length) ?? '``'}\``;
  return [fence + language, ...lines.map(logText), fence].join('\n');
}
