// What `fatcheck explain` says of a build: what is large, what spills, and what would save space.
import type { Build } from '../analysis/build.js';
import type { SizeRow } from '../analysis/size-rows.js';
import { FAULT_RULES } from '../names/rules.js';
import type { JudgedFinding } from '../report/finding.js';
import type { Outcome } from '../judge/outcome.js';
import { overlap, serves } from '../targets/serves.js';
import { byTarget } from '../targets/target.js';
import { distinct, memoised } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { listOf } from '../util/words.js';
import { type Kernels, surveyKernels } from './kernels.js';
import { type Savings, savingsOf } from './savings.js';

export interface Question {
  /** Only the code that these GPUs load. */
  targets?: string[];
  /** Only the kernels whose mangled or demangled name matches. */
  kernel?: RegExp;
}

export interface Explanation extends Question {
  /** The build's sizes, for the targets that were asked about. */
  rows: SizeRow[];
  kernels: Kernels;
  savings: Savings;
  /** The findings about code that could not be read, which the figures lack. */
  unread: JudgedFinding[];
  /** Nothing is damaged, and there is something to show. */
  isAnswered: boolean;
}

const DAMAGE: string[] = [...FAULT_RULES, 'no-device-code'];
const UNSEEN = ['external-code', 'not-inspected'];

export function explainBuild({ build, report, findings }: Outcome, question: Question): Explanation {
  const unread = findings.filter(({ rule }) => DAMAGE.includes(rule) || UNSEEN.includes(rule));
  const isDamaged = unread.some(({ rule, status }) => DAMAGE.includes(rule) && status !== 'waived');
  const { targets, kernel } = question;
  // A damaged build may have the target in the part that could not be read.
  if (targets && !isDamaged) refuseAbsent(targets, build);

  const isAsked = memoised(
    (target: string | undefined) =>
      !targets || (target !== undefined && targets.some((wanted) => isLoadedBy(target, wanted))),
  );
  const kernels = surveyKernels(build.components, isAsked, kernel);
  return {
    ...question,
    rows: build.rows.filter(({ target }) => isAsked(target)),
    kernels,
    savings: savingsOf(build, isAsked, report.settings.minRocm),
    unread,
    isAnswered: !isDamaged && (!kernel || kernels.count > 0),
  };
}

function refuseAbsent(wanted: string[], { rows }: Build): void {
  const held = distinct(rows.flatMap(({ target }) => target ?? [])).sort(byTarget);
  const absent = wanted.filter((each) => !held.some((target) => isLoadedBy(target, each)));
  if (absent.length === 0) return;
  throw new UserError(
    `--target: this build has no code for ${listOf(absent)}. ${held.length > 0 ? `It has ${listOf(held, 40)}.` : 'No code for any target was scanned.'}`,
  );
}

/** Whether the wanted GPU loads this target's code: in any mode, or as generic code or PTX. */
function isLoadedBy(target: string, wanted: string): boolean {
  return overlap(target, wanted) || serves([target], wanted);
}
