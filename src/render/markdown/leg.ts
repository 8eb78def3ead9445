import { starterSettings } from '../../judge/starter.js';
import { needsAttention, WHOLE_SCAN } from '../../report/finding.js';
import { ruleOf } from '../../rules/registry.js';
import { editConfig } from '../../settings/edit-config.js';
import { formatCount, formatDelta, quote, shortCommit, shorten } from '../../util/words.js';
import { whyOf } from '../causes.js';
import type { CommentOptions, Leg } from '../leg.js';
import { changedCodeLine, registersLine } from '../remarks.js';
import { nameFiles, type ShortPath, shortPaths } from '../short-paths.js';
import { sentencesOf, storiesOf, type Story } from '../stories.js';
import { fileTable } from '../tables/files.js';
import { kernelTable } from '../tables/kernels.js';
import type { Table } from '../tables/table.js';
import { targetTable } from '../tables/targets.js';
import { ICONS, tally } from '../verdict.js';
import { codeBlock, type Fold, inline, link, table } from './markup.js';
import { firstOf, notShown, type Room } from './room.js';

const UNFOLDED_FINDINGS = 6;
const TARGETS_PER_ACTION = 12;
const MAX_CONFIG_LENGTH = 1000;
const SEVERITY_ICONS = { error: '❌', warning: '⚠️', notice: 'ℹ️' };

/** Returns a line such as `9f3c2e1` against `a41b7d0` on `main`. */
export function comparedLine(commit: string | undefined, base: Leg['base']): string {
  const name = base?.commit ? shortCommit(base.commit) : base?.file ? quote(base.file) : '';
  const against = name && `against ${name}${base?.ref ? ` on ${quote(base.ref)}` : ''}`;
  return inline(commit ? `${shortCommit(commit)} ${against}`.trim() : against && `Compared ${against}`);
}

export function noteBlocks(notes: string[], room: Room): string[] {
  return firstOf(room.unsaid(notes), room.actions, 'note', (shown) => shown.map((note) => `ℹ️ ${inline(note)}`));
}

/** Renders one leg's parts of the PR comment. The data is gathered once, and reused for each shorter draft. */
export class LegBlocks {
  private readonly shortPath: ShortPath;
  private readonly docsUrl?: string;
  private readonly open: Story[];
  private readonly minor: Story[];
  /** The notice of new register spills, if any. It replaces the usual line on changes in register use. */
  private readonly spills?: Story;
  private readonly tables: Record<'targets' | 'files' | 'kernels', Table>;
  private readonly config: string[];

  constructor(
    readonly leg: Leg,
    { headColumn = 'PR', docsUrl }: CommentOptions,
  ) {
    this.shortPath = shortPaths(leg);
    this.docsUrl = docsUrl;
    const stories = storiesOf(leg);
    const isSpill = ({ rule, status }: Story): boolean => rule === 'register-spill' && status === 'minor';
    this.open = stories.filter(needsAttention);
    this.minor = stories.filter((story) => !needsAttention(story) && !isSpill(story));
    this.spills = stories.find(isSpill);
    const dialect = { head: headColumn, marks: ICONS, shortPath: this.shortPath, nameLength: 80 };
    this.tables = {
      targets: targetTable(leg, dialect, true),
      files: fileTable(leg, dialect),
      kernels: kernelTable(leg, dialect),
    };
    const { settings, edit } = leg.report;
    const starter = leg.isUnchecked && !edit && starterSettings(leg.build, settings);
    this.config = starter ? editConfig('', 'the config', settings, starter).trim().split('\n') : [];
  }

  /** Renders the findings and notes that the reader must act on. */
  actions(room: Room): string[] {
    const { report, failure, notes = [] } = this.leg;
    const shown = this.open.slice(0, Math.min(UNFOLDED_FINDINGS, room.actions));
    return [
      ...(failure ? [`**${ICONS.failed} ${inline(failure)}**`] : []),
      ...this.paragraphs(shown, room),
      ...notShown(this.open.slice(room.actions).length, 'finding'),
      ...firstOf(report.comparison?.loosened ?? [], room.actions, 'changed setting', (lines) => [
        `**⚠️ The check's settings changed since base:**\n${lines.map((line) => `- ${inline(line)}`).join('\n')}`,
      ]),
      ...this.coverageAdvice(room),
      ...noteBlocks([...notes, ...report.notes], room),
    ];
  }

  /** Renders which GPUs' code changed, the worst change in register use, and why the size changed. */
  changes(room: Room): string[] {
    const lines = [changedCodeLine(this.leg), this.spills?.message ?? registersLine(this.leg)];
    const blocks = lines.flatMap((line) => (line ? inline(line) : []));
    const why = whyOf(this.leg);
    if (!why) return blocks;
    const causes = why.causes.map(({ bytes, label }) => `\n- ${formatDelta(bytes)} ${inline(label)}`);
    return [
      ...blocks,
      `**${why.title}**${causes.join('')}`,
      ...room.unsaid(why.remark ? [`<sub>${why.remark}</sub>`] : []),
    ];
  }

  /** Renders the table of targets, and a line on what the build needs and what was verified. */
  targets(room: Room): string[] {
    const { report, mapUrl } = this.leg;
    const facts = [
      report.needsSummary && inline(shorten(report.needsSummary, 600)),
      tally(this.leg),
      mapUrl && `${link('Size map', mapUrl)}.`,
    ];
    return [
      ...tableBlocks(this.tables.targets, TARGETS_PER_ACTION * room.actions, 'target'),
      facts.filter(Boolean).join(' '),
    ];
  }

  /** Returns the comment's collapsed sections: more findings, the largest changes or files, and the size history. */
  folds(room: Room): Fold[] {
    const { report, chart } = this.leg;
    const { files, kernels } = this.tables;
    const unfolded = Math.min(UNFOLDED_FINDINGS, room.actions);
    const findings = [...this.open.slice(unfolded, room.actions), ...this.minor.slice(0, room.details)];
    const omitted = this.minor.slice(room.details).length;
    const rows = files.rows.slice(0, room.details).length + kernels.rows.slice(0, room.details).length;
    return [
      {
        title: `More findings (${formatCount(findings.length)})`,
        blocks: findings.length > 0 ? [...this.paragraphs(findings, room), ...notShown(omitted, 'finding')] : [],
      },
      {
        title: `Largest ${report.comparison ? 'changes' : 'files'} (${formatCount(rows)})`,
        blocks:
          rows > 0
            ? [...tableBlocks(files, room.details, 'file'), ...tableBlocks(kernels, room.details, 'kernel')]
            : [],
      },
      ...(chart ? [{ title: chart.title, blocks: [chart.markdown] }] : []),
    ];
  }

  private coverageAdvice(room: Room): string[] {
    const warning =
      '**⚠️ Coverage not checked.** There is no `targets` list and no base with GPU code, so a lost target would pass.';
    if (this.config.length > 0 && this.config.join().length <= MAX_CONFIG_LENGTH)
      return [
        ...room.unsaid([`${warning} To require today's GPUs, add this to \`.github/fatcheck.yml\`:`]),
        codeBlock('yaml', this.config),
      ];
    if (!this.leg.isUnchecked || !this.leg.report.passed) return [];
    return room.unsaid([
      `${warning} Run \`fatcheck init\` on the build, or set \`targets\` to the GPUs that you ship.`,
    ]);
  }

  private paragraphs(stories: Story[], room: Room): string[] {
    return stories.map((story) => paragraph(story, this.shortPath, room, this.docsUrl));
  }
}

function tableBlocks(whole: Table, max: number, noun: string): string[] {
  return firstOf(whole.rows, max, noun, (rows) => [table({ ...whole, rows })], whole.omitted);
}

/**
 * Renders a finding as a paragraph: its first sentence in bold, the rest, and what to do. Sentences that the comment
 * already has are left out. A finding that needs no action is not bold, and gets no advice.
 */
function paragraph(story: Story, shortPath: ShortPath, room: Room, docsUrl?: string): string {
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
  const opening = waived === undefined ? `${SEVERITY_ICONS[severity]} ${lead}` : lead;
  return [isOpen ? `**${opening}**` : opening, ...sentences.map(inline), footnote].join(' ');
}

/** Links to a rule's entry in the docs. Only the Action knows their URL, so the CLI names the page instead. */
function ruleLink(rule: string, docsUrl: string | undefined): string {
  if (!ruleOf(rule)) return inline(rule);
  return docsUrl ? link(rule, `${docsUrl}/rules.md#${rule}`) : `docs/rules.md#${rule}`;
}
