import { targetsOf } from '../report/finding.js';
import { byTarget } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import { listOf, plural, quote, shorten } from '../util/words.js';
import { unitsIn } from './gaps.js';
import type { Rule } from './rule.js';

/** Only a store knows what its loader opens, so all of this rule's findings are the stores' defects. */
export const missingFile: Rule = {
  title: 'missing file',
  kind: 'gap',
  severity: 'error',
  remark: 'file missing',
  /** A file that may be in a package which was not scanned is missing after all if base's scan had it. */
  review(defect, component, { diff }) {
    const base = defect.severity === 'notice' ? diff?.pairs.find(({ head }) => head === component)?.base : undefined;
    const names = new Set(defect.items?.map((item) => item.split(' ')[0]));
    if (!base?.files.some(({ path }) => names.has(baseName(path)))) return defect;
    const help = 'Base had it. Put it back, or if it has moved to a package that all GPUs share, add that to the scan.';
    return { ...defect, severity: 'error', compared: true, help };
  },
  headline(findings) {
    const { subject } = findings[0]!;
    const what = findings.length === 1 && subject ? quote(shorten(subject, 50)) : plural(unitsIn(findings), 'file');
    return `${what} missing for ${listOf(distinct(findings.flatMap(targetsOf)).sort(byTarget), 3)}`;
  },
};
