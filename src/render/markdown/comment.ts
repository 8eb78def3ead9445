import type { CommentOptions, Leg } from '../leg.js';
import { plural, quote, shorten } from '../../util/words.js';
import { ICONS, type Verdict, verdictOf } from '../verdict.js';
import { Allowance } from './allowance.js';
import { actionBlocks, comparedLine, detailBlocks, noteBlocks } from './leg.js';
import { folded, inline, table } from './markup.js';

/** GitHub refuses a comment of more than 65,536 characters, and the Action adds its marker. */
const MAX_COMMENT_BYTES = 65_000;
/** About what a row takes, which sets how many the first attempt shows. */
const BYTES_PER_ITEM = 650;

/** The pull request comment: the verdict, what to do, the tables, and the rest folded. */
export function renderComment(legs: Leg[], options: CommentOptions = {}): string {
  const { maxBytes = MAX_COMMENT_BYTES } = options;
  const verdict = overall(legs, options);
  const isMatrix = legs.length !== 1 || Boolean(options.absentLegs?.length);
  for (let perList = maxBytes / BYTES_PER_ITEM; perList >= 0.25; perList /= 2) {
    const allowance = new Allowance(perList);
    const blocks = isMatrix
      ? matrixBlocks(legs, verdict, options, allowance)
      : singleBlocks(legs[0]!, verdict, options, allowance);
    const text = `${[...blocks, ...allowance.notice()].join('\n\n')}\n`;
    if (Buffer.byteLength(text) <= maxBytes) return text;
  }
  return `### ${title(verdict)}\n\n_All detail was left out to fit the size limit. The JSON report has it._\n`;
}

/** Whether there is anything to say, for `comment: changes`. */
export function isNews(legs: Leg[], options: CommentOptions = {}): boolean {
  return overall(legs, options).isNews;
}

function overall(legs: Leg[], { absentLegs = [] }: CommentOptions): Verdict {
  return verdictOf(
    legs.map(({ report }) => report),
    absentLegs.length,
  );
}

function title({ level, headline }: Verdict, name?: string): string {
  return `${ICONS[level]} ${inline(`GPU code${name === undefined ? '' : ` (${legName(name)})`}: ${headline}`)}`;
}

function singleBlocks(
  leg: Leg,
  verdict: Verdict,
  { commit, notes = [], headColumn }: CommentOptions,
  allowance: Allowance,
): string[] {
  const compared = comparedLine(commit ?? leg.report.commit, leg.base);
  const actions = [...actionBlocks(leg, allowance), ...noteBlocks(notes, allowance)];
  const details = detailBlocks(leg, allowance, headColumn);
  if (verdict.isNews || !leg.report.comparison)
    return [`### ${title(verdict, leg.name)}${compared && `\n${compared}`}`, ...actions, ...details];
  return [`${title(verdict, leg.name)}${compared && ` · ${compared}`}`, ...actions, ...folded('Details', details)];
}

function matrixBlocks(
  legs: Leg[],
  verdict: Verdict,
  { commit, absentLegs = [], notes = [], headColumn }: CommentOptions,
  allowance: Allowance,
): string[] {
  const order = Object.keys(ICONS);
  const judged = legs
    .map((leg) => ({ leg, name: legName(leg.name ?? 'default'), ...verdictOf([leg.report]) }))
    .sort((a, b) => order.indexOf(a.level) - order.indexOf(b.level) || Number(b.isNews) - Number(a.isNews));
  const rows = [
    ...absentLegs.map((name) => [
      legName(name),
      `${ICONS.warning} not reported: base had this leg, and its size is not counted`,
    ]),
    ...judged.map(({ name, level, headline }) => [name, `${ICONS[level]} ${headline}`]),
  ];
  const overview = table({ header: ['Leg', 'Result'], wordColumns: 2, rows: allowance.take(rows, 'leg row', true) });

  const lines = new Set(legs.map(({ base }) => comparedLine(commit, base)));
  const compared = lines.size === 1 ? [...lines][0]! : comparedLine(commit, undefined);
  const sections = allowance.take(judged, 'leg section', true).map(({ leg, name, level, isNews }) => {
    const heading = `#### ${ICONS[level]} ${inline(name)}${lines.size > 1 ? `\n${comparedLine(undefined, leg.base)}` : ''}`;
    const actions = actionBlocks(leg, allowance);
    const details = detailBlocks(leg, allowance, headColumn);
    const isOpen = isNews || actions.length > 0;
    return {
      isOpen,
      blocks: [heading, ...actions, ...(level === 'failed' || !isOpen ? details : folded('Details', details))],
    };
  });
  const quiet = sections.filter(({ isOpen }) => !isOpen);
  const blocks = (some: typeof sections): string[] => some.flatMap((section) => section.blocks);
  const advice =
    absentLegs.length > 0
      ? [
          'A leg is not reported when its job failed or was skipped before the check. Look at that job, and run it again.',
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
