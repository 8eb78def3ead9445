import { SEVERITIES } from '../names/rules.js';
import type { Status } from '../report/finding.js';
import type { Decided } from './decide.js';
import { coveringProblems } from './implications.js';

const URGENCY: Record<Status, number> = { failing: 3, open: 2, 'on-base': 1, waived: 0, minor: 0 };

/** Hides each problem that is explained by another which is at least as severe, so the verdict cannot change. */
export function collapse(decided: Decided[]): Decided[] {
  const covering = coveringProblems(decided);
  return decided.filter(
    (hidden) =>
      !covering(hidden).some(
        (shown) =>
          URGENCY[shown.status] >= URGENCY[hidden.status] &&
          SEVERITIES.indexOf(shown.severity) <= SEVERITIES.indexOf(hidden.severity),
      ),
  );
}
