import { plural, quote, shorten } from '../../util/words.js';
import type { CommentOptions, Leg } from '../leg.js';
import { ICONS, type Verdict, verdictOf } from '../verdict.js';
import { Allowance } from './allowance.js';
import { comparedLine, LegBlocks, noteBlocks } from './leg.js';
import { folded, inline, table } from './markup.js';

/** GitHub refuses a comment of more than 65,536 characters, and the Action adds its marker. */
const MAX_COMMENT_BYTES = 65_000;
/** What a reviewer will read. Only errors, or the legs of a matrix, may take a comment beyond it. */
const SHORT_BYTES = 11_500;
const BYTES_PER_MORE_LEG = 1_500;
/** Where room is short, a few errors of many legs tell more than many errors of a few. */
const LEGS_PER_ERROR = 16;
const ROWS_IN_COMMENT = 12;
const ROWS_IN_SUMMARY = 200;

/** The pull request comment: the verdict, what to do, the causes, the targets, and the rest folded. */
export function renderComment(legs: Leg[], options: CommentOptions = {}): string {
  const { maxBytes = MAX_COMMENT_BYTES } = options;
  const verdict = verdictOf(legs, options);
  const isMatrix = legs.length !== 1 || Boolean(options.absentLegs?.length);
  const parts = legs.map((leg) => new LegBlocks(leg, options.headColumn));
  const attempt = (rows: number, errors: number): string => {
    const allowance = new Allowance(rows, errors);
    const blocks = isMatrix
      ? matrixBlocks(parts, verdict, options, allowance)
      : singleBlocks(parts[0]!, verdict, options, allowance);
    return `${blocks.filter(Boolean).join('\n\n')}\n`;
  };

  // Where far more than a comment fits, it is the job summary.
  const isRoomy = maxBytes > 2 * MAX_COMMENT_BYTES;
  const short = isRoomy ? maxBytes : Math.min(maxBytes, SHORT_BYTES + BYTES_PER_MORE_LEG * (legs.length - 1));
  const most = isRoomy ? ROWS_IN_SUMMARY : ROWS_IN_COMMENT;
  for (let rows = most; rows >= 2; rows = Math.floor(0.7 * rows)) {
    const text = attempt(rows, Infinity);
    if (Buffer.byteLength(text) <= short) return text;
  }
  // With no error shown, a matrix still names each leg and its result.
  for (const errors of [1024, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1, ...(isMatrix ? [0] : [])]) {
    const text = attempt(Number(errors > 16), errors);
    if (Buffer.byteLength(text) <= maxBytes) return text;
  }
  return `### ${title(verdict)}\n\n_All detail was left out to fit the size limit. The JSON report has it._\n`;
}

/** Whether there is anything to say, for `comment: changes`. */
export function isNews(legs: Leg[], options: CommentOptions = {}): boolean {
  return verdictOf(legs, options).isNews;
}

/** What takes the place of an earlier verdict when a commit could not be judged. */
export function renderUnchecked(commit: string, reason: string): string {
  const lines = reason.split('\n').map(inline);
  return `### ${ICONS.warning} GPU code: not checked\n${comparedLine(commit, undefined)}\n\n${lines.join('\n\n')}\n`;
}

function title({ level, headline }: Verdict, name?: string): string {
  return `${ICONS[level]} ${inline(`GPU code${name === undefined ? '' : ` (${legName(name)})`}: ${headline}`)}`;
}

function singleBlocks(
  part: LegBlocks,
  verdict: Verdict,
  { commit, notes = [] }: CommentOptions,
  allowance: Allowance,
): string[] {
  const { leg } = part;
  const compared = comparedLine(commit ?? leg.report.commit, leg.base);
  const actions = [...part.actions(allowance), ...noteBlocks(notes, allowance)];
  const details = [...part.causes(allowance), ...part.details(allowance)];
  if (verdict.isNews || !leg.report.comparison)
    return [`### ${title(verdict, leg.name)}${compared && `\n${compared}`}`, ...actions, ...details];
  return [`${title(verdict, leg.name)}${compared && ` · ${compared}`}`, ...actions, ...folded('Details', details)];
}

function matrixBlocks(
  parts: LegBlocks[],
  verdict: Verdict,
  { commit, absentLegs = [], notes = [], threshold }: CommentOptions,
  allowance: Allowance,
): string[] {
  const order = Object.keys(ICONS);
  const legs = parts.map(({ leg }) => leg);
  const judged = parts
    .map((part) => ({ part, name: legName(part.leg.name ?? 'default'), ...verdictOf([part.leg], { threshold }) }))
    .sort((a, b) => order.indexOf(a.level) - order.indexOf(b.level) || Number(b.isNews) - Number(a.isNews));
  const rows = [
    ...absentLegs.map((name) => [legName(name), `${ICONS.warning} not reported, so its size is not counted`]),
    ...judged.map(({ name, level, headline }) => [name, `${ICONS[level]} ${allowance.errors > 0 ? headline : level}`]),
  ];
  const overview = table({ header: ['Leg', 'Result'], wordColumns: 2, rows });

  const lines = new Set(legs.map(({ base }) => comparedLine(commit, base)));
  const compared = lines.size === 1 ? [...lines][0]! : comparedLine(commit, undefined);
  const sections = judged.slice(0, LEGS_PER_ERROR * allowance.errors).map(({ part, name, level, isNews }) => {
    const heading = `#### ${ICONS[level]} ${inline(name)}${lines.size > 1 ? `\n${comparedLine(undefined, part.leg.base)}` : ''}`;
    const actions = part.actions(allowance);
    const causes = part.causes(allowance);
    const details = part.details(allowance);
    const isOpen = isNews || actions.length > 0;
    return {
      isOpen,
      blocks: [
        heading,
        ...actions,
        ...causes,
        ...(level === 'failed' || !isOpen ? details : folded('Details', details)),
      ],
    };
  });
  const quiet = sections.filter(({ isOpen }) => !isOpen);
  const blocks = (some: typeof sections): string[] => some.flatMap((section) => section.blocks);
  const advice =
    absentLegs.length > 0
      ? [
          'A leg is not reported when its job failed, was skipped or could not store its report. Look at that job, and run it again.',
        ]
      : [];
  const actions = [...noteBlocks([...advice, ...notes], allowance), ...blocks(sections.filter(({ isOpen }) => isOpen))];

  if (!verdict.isNews && legs.every(({ report }) => report.comparison)) {
    return [
      `${title(verdict)}${compared && ` · ${compared}`}`,
      ...actions,
      ...folded('Details', [overview, ...blocks(quiet)]),
    ];
  }
  return [
    `### ${title(verdict)}${compared && `\n${compared}`}`,
    overview,
    ...actions,
    ...folded(`${plural(quiet.length, 'leg')} with no news`, blocks(quiet)),
  ];
}

function legName(name: string): string {
  return quote(shorten(name, 100));
}
