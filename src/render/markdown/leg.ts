import { needsAttention } from '../../report/finding.js';
import { sum } from '../../util/collections.js';
import { formatCount, quote, shortCommit, shorten } from '../../util/words.js';
import { explanationOf } from '../causes.js';
import { changedCodeLine } from '../changed-code.js';
import type { Leg } from '../leg.js';
import { shortPaths } from '../short-paths.js';
import { starterConfig } from '../starter-config.js';
import { storiesOf, type Story } from '../stories.js';
import { fileTable, folderTable } from '../tables/files.js';
import { kernelTable, resourceTable } from '../tables/kernels.js';
import { partTable } from '../tables/parts.js';
import { type Dialect, leftOut, type Table } from '../tables/table.js';
import { targetTable } from '../tables/targets.js';
import { ICONS, tally } from '../verdict.js';
import { waiversFor } from '../waivers.js';
import type { Allowance } from './allowance.js';
import { paragraph } from './findings.js';
import { folded, inline, table, yamlBlock } from './markup.js';

const UNFOLDED_FINDINGS = 6;
const MAX_CONFIG_LENGTH = 5000;

/** `9f3c2e1` against `a41b7d0` on main */
export function comparedLine(commit: string | undefined, base: Leg['base']): string {
  const name = base?.commit ? shortCommit(base.commit) : base?.file ? quote(base.file) : '';
  const against = name && `against ${name}${base?.ref ? ` on ${quote(base.ref)}` : ''}`;
  return inline(commit ? `${shortCommit(commit)} ${against}`.trim() : against && `Compared ${against}`);
}

export function noteBlocks(notes: string[], allowance: Allowance): string[] {
  return allowance.vital(allowance.unsaid(notes), 'note', (shown) => shown.map((note) => `ℹ️ ${inline(note)}`));
}

/** One leg's part of a comment. What it could show is gathered once, and each attempt takes as much as it may. */
export class LegBlocks {
  private readonly dialect: Dialect;
  private readonly stories: Story[];
  private readonly tables: Record<'targets' | 'files' | 'kernels' | 'resources' | 'parts' | 'folders', Table>;
  private readonly waivers: string[][];
  private readonly config: string[];

  constructor(
    readonly leg: Leg,
    head = 'PR',
  ) {
    const dialect = { head, marks: ICONS, shortPath: shortPaths(leg), nameLength: 80 };
    this.dialect = dialect;
    this.stories = storiesOf(leg);
    this.tables = {
      targets: targetTable(leg, dialect, true),
      files: fileTable(leg, dialect),
      kernels: kernelTable(leg, dialect),
      resources: resourceTable(leg, dialect),
      parts: partTable(leg, dialect),
      folders: folderTable(leg, dialect),
    };
    this.waivers = waiversFor(leg.findings.filter(needsAttention), leg.build);
    this.config = (leg.isUnchecked && starterConfig(leg)?.lines.filter((line) => /^[^#]/.test(line))) || [];
  }

  /** What the reader must act on. It is never folded, except for a long tail of findings. */
  actions(allowance: Allowance): string[] {
    const { report, isUnchecked, failure, notes = [] } = this.leg;
    const open = this.stories.filter(needsAttention);
    const isVital = ({ severity, status }: Story): boolean => severity === 'error' || status === 'failing';
    const paragraphs = [
      ...this.paragraphs(open.filter(isVital), allowance, allowance.errors),
      ...this.paragraphs(
        open.filter((story) => !isVital(story)),
        allowance,
        Math.max(allowance.rows, 1),
      ),
    ];
    const unchecked =
      '**⚠️ Coverage not checked.** There is no `targets` list and no base with GPU code to compare with, so a lost target would pass.';
    return [
      ...(failure ? [`**${ICONS.failed} ${inline(failure)}**`] : []),
      ...paragraphs.slice(0, UNFOLDED_FINDINGS),
      ...folded('More findings', paragraphs.slice(UNFOLDED_FINDINGS)),
      ...allowance.vital(report.comparison?.loosened ?? [], 'changed setting', (shown) => [
        `**⚠️ The check's settings changed since base:**\n${shown.map((line) => `- ${inline(line)}`).join('\n')}`,
      ]),
      ...(this.config.length > 0 && this.config.join().length <= MAX_CONFIG_LENGTH
        ? [
            ...allowance.unsaid([
              `${unchecked} To require what this build serves, add this to \`.github/fatcheck.yml\`:`,
            ]),
            yamlBlock(this.config),
          ]
        : allowance.unsaid(
            isUnchecked && report.passed
              ? [`${unchecked} Run \`fatcheck init\` on the build, or set \`targets\` to the GPUs that you ship.`]
              : [],
          )),
      ...noteBlocks([...notes, ...report.notes], allowance),
    ];
  }

  causes(allowance: Allowance): string[] {
    const why = explanationOf(this.leg);
    const changed = changedCodeLine(this.leg);
    const first = changed ? [inline(changed)] : [];
    if (!why) return first;
    const remarks = allowance.unsaid(why.remarks).join(' ');
    return [
      ...first,
      `**${why.title}**\n${why.lines.map((line) => `- ${inline(line)}`).join('\n')}`,
      ...(remarks ? [`<sub>${remarks}</sub>`] : []),
    ];
  }

  /** The targets, and then the folded rest. */
  details(allowance: Allowance): string[] {
    const { report, mapUrl, chart } = this.leg;
    const { targets, files, kernels, resources, parts, folders } = this.tables;
    const show = (whole: Table, noun: string, max = allowance.rows): string[] =>
      allowance.some(whole.rows.slice(0, max), noun, (rows) => [table({ ...whole, rows })], leftOut(whole, max), max);
    const minor = (title: string, isOwn: (story: Story) => boolean): string[] => {
      const stories = this.stories.filter(isOwn);
      return folded(
        `${title} (${formatCount(sum(stories, ({ findings }) => findings.length))})`,
        this.paragraphs(stories, allowance, allowance.rows),
      );
    };
    const legend = [
      tally(this.leg),
      ...allowance.unsaid(['Target and kernel sizes are unpacked bytes; file sizes are as shipped.']),
      ...(mapUrl ? [`[Size map](${encodeURI(decodeURI(mapUrl)).replaceAll(')', '%29')}).`] : []),
    ];
    const waivers = allowance.some(this.waivers, 'waiver', (shown) => [
      ...allowance.unsaid(['Add to `.github/fatcheck.yml`:']),
      yamlBlock(['waivers:', ...shown.flat()]),
    ]);
    return [
      ...show(targets, 'target row', Math.min(allowance.errors, Math.max(40, allowance.rows))),
      ...(report.needsSummary ? [inline(shorten(report.needsSummary, 600))] : []),
      legend.join(' '),
      ...folded('Files', show(files, 'file')),
      ...folded('Kernels', show(kernels, 'kernel family')),
      ...folded('Occupancy, registers and memory', show(resources, 'change', Math.ceil(allowance.rows / 2))),
      ...folded('What the bytes are', allowance.rows < 2 ? [] : show(parts, 'label', Infinity)),
      // With a base, the causes have told what changed in a folder.
      ...folded('Folders by target', report.comparison ? [] : show(folders, 'folder row')),
      ...minor('Already on base', ({ status }) => status === 'on-base'),
      ...minor('Waived', ({ status }) => status === 'waived'),
      ...minor('Notices', ({ status }) => status === 'minor'),
      ...(chart ? folded(chart.title, [chart.markdown]) : []),
      ...folded('Intended? A waiver to copy', waivers),
    ];
  }

  /** What is left out is counted in findings, as the report has them. */
  private paragraphs(stories: Story[], allowance: Allowance, max: number): string[] {
    const omitted = sum(stories.slice(max), ({ findings }) => findings.length);
    const render = (shown: Story[]): string[] =>
      shown.map((story) => paragraph(story, this.dialect.shortPath, allowance));
    return allowance.some(stories.slice(0, max), 'finding', render, omitted, max);
  }
}
