import { isSharedOut } from '../analysis/size-rows.js';
import { type Cause, isNotable } from '../report/report.js';
import type { Outcome } from '../judge/outcome.js';
import { sum } from '../util/collections.js';
import { formatDelta, plural } from '../util/words.js';

/** Why the size changed, as every output shows it. In each line, backticks mark names. */
export interface Explanation {
  /** `Why +1.21 GiB` */
  title: string;
  lines: string[];
  remarks: string[];
}

const MAX_LINES = 5;

/** Undefined with no base, and where no cause is worth a line. */
export function explanationOf({ report: { comparison }, build }: Outcome): Explanation | undefined {
  const { installed, causes = [], size, unlisted } = comparison ?? {};
  if (!installed || !size) return undefined;
  const isWorthALine = ({ bytes }: Cause): boolean => isNotable({ base: installed.base, head: installed.base + bytes });
  if (!isNotable(installed) && !causes.some(isWorthALine)) return undefined;

  const shown =
    causes.length <= MAX_LINES ? causes : [...causes.slice(0, MAX_LINES - 1), lumped(causes.slice(MAX_LINES - 1))];
  const change = installed.head - installed.base;
  const isCompressed = build.components.some(({ bundles }) => bundles.some(isSharedOut));
  return {
    title:
      change === 0
        ? 'What changed'
        : `Why ${formatDelta(change)}${change === size.head - size.base ? '' : ' installed'}`,
    lines: shown.map(({ label, bytes }) => `${formatDelta(bytes)} ${label}`),
    remarks: [
      ...(unlisted?.renamed
        ? [`${plural(unlisted.renamed, 'renamed kernel is', 'renamed kernels are')} netted out.`]
        : []),
      ...(isCompressed ? ["A compressed bundle's bytes are shared out by unpacked size."] : []),
    ],
  };
}

function lumped(causes: Cause[]): Cause {
  const count = sum(causes, (cause) => cause.count ?? 1);
  return { label: `in ${plural(count, 'smaller cause')}`, bytes: sum(causes, ({ bytes }) => bytes) };
}
