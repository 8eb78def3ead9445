import type { Leg } from '../leg.js';
import type { Finding } from '../../report/finding.js';
import { formatCount, quote, shortCommit } from '../../util/words.js';
import { fileTable, folderTable } from '../tables/files.js';
import { kernelTable, resourceTable } from '../tables/kernels.js';
import { partTable } from '../tables/parts.js';
import type { Dialect, Table } from '../tables/table.js';
import { targetTable } from '../tables/targets.js';
import { ICONS, isUnchecked, listToPaste, openFindings, tally } from '../verdict.js';
import type { Allowance } from './allowance.js';
import { groupFindings, paragraph, waiversToCopy } from './findings.js';
import { folded, inline, table, yamlBlock } from './markup.js';

const UNFOLDED_FINDINGS = 10;
const UNFOLDED_FILES = 12;
const UNFOLDED_KERNELS = 5;

/** `9f3c2e1` against `a41b7d0` on main */
export function comparedLine(commit: string | undefined, base: Leg['base']): string {
  const name = base?.commit ? shortCommit(base.commit) : base?.file ? quote(base.file) : '';
  const against = name && `against ${name}${base?.ref ? ` on ${quote(base.ref)}` : ''}`;
  return inline(commit ? `${shortCommit(commit)} ${against}`.trim() : against && `Compared ${against}`);
}

/** What the reader must act on. It is never folded, except for a long tail of findings. */
export function actionBlocks({ report, notes = [] }: Leg, allowance: Allowance): string[] {
  const paragraphs = allowance
    .take(groupFindings(openFindings(report)), 'finding', true)
    .map((group) => paragraph(group));
  const loosened = allowance.take(report.comparison?.loosened ?? [], 'changed setting', true);
  const list = listToPaste(report);
  return [
    ...paragraphs.slice(0, UNFOLDED_FINDINGS),
    ...folded(
      `More findings (${formatCount(paragraphs.length - UNFOLDED_FINDINGS)})`,
      paragraphs.slice(UNFOLDED_FINDINGS),
    ),
    ...(loosened.length > 0
      ? [`**⚠️ The check's settings changed since base:**\n${loosened.map((line) => `- ${inline(line)}`).join('\n')}`]
      : []),
    ...(isUnchecked(report) && list
      ? [
          '**⚠️ Coverage not checked.** There is no `targets` list and no base with GPU code to compare with, so a lost target would pass. To require what this build serves, add this to the step or to `.github/fatcheck.yml`:',
          yamlBlock([`targets: ${list.slice(0, 2000)}`]),
        ]
      : []),
    ...noteBlocks([...notes, ...report.notes], allowance),
  ];
}

export function noteBlocks(notes: string[], allowance: Allowance): string[] {
  return allowance.take(notes, 'note', true).map((note) => `ℹ️ ${inline(note)}`);
}

/** The tables, and then the folded rest. */
export function detailBlocks({ report, mapUrl, chart }: Leg, allowance: Allowance, head = 'PR'): string[] {
  const dialect: Dialect = { head, marks: ICONS };
  const show = (whole: Table, noun: string, from = 0, to?: number, isVital = false): string[] => {
    const rows = allowance.take(whole.rows.slice(from, to), noun, isVital);
    return rows.length === 0 ? [] : [table({ ...whole, rows })];
  };
  const section = (title: string, findings: Finding[]): string[] =>
    folded(
      `${title} (${formatCount(findings.length)})`,
      allowance.take(groupFindings(findings), 'minor finding').map((group) => paragraph(group, false)),
    );

  const open = openFindings(report);
  const isOpen = new Set(open);
  const rest = report.findings.filter((finding) => !isOpen.has(finding));
  const unwaived = rest.filter(({ waived }) => waived === undefined);
  const [files, kernels] = [fileTable(report, dialect), kernelTable(report)];
  const map = mapUrl ? ` [Open the size map](${encodeURI(decodeURI(mapUrl)).replaceAll(')', '%29')}).` : '';
  return [
    ...show(targetTable(report, dialect), 'target row', 0, undefined, true),
    ...show(files, 'file row', 0, UNFOLDED_FILES),
    ...show(kernels, 'kernel row', 0, UNFOLDED_KERNELS),
    `${tally(report)} Target and kernel sizes are unpacked bytes; file sizes are as shipped.${map}`,
    ...folded('More files', show(files, 'file row', UNFOLDED_FILES)),
    ...folded('More kernels that changed', show(kernels, 'kernel row', UNFOLDED_KERNELS)),
    ...folded('Registers, spills, scratch and LDS', show(resourceTable(report), 'register row')),
    ...folded('What the bytes are', show(partTable(report, dialect), 'size row')),
    ...folded('Folders by target', show(folderTable(report), 'folder row')),
    ...folded('Unchanged files', show(fileTable(report, dialect, false), 'file row')),
    ...section(
      'Already on base',
      unwaived.filter(({ severity }) => severity !== 'notice'),
    ),
    ...section(
      'Waived',
      rest.filter(({ waived }) => waived !== undefined),
    ),
    ...section(
      'Notices',
      unwaived.filter(({ severity }) => severity === 'notice'),
    ),
    ...(chart ? folded(chart.title, [chart.markdown]) : []),
    ...folded('Intended? A waiver to copy', waiversToCopy(open)),
  ];
}
