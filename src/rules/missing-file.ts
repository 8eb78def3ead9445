import { targetsOf } from '../report/finding.js';
import { byTarget } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { listOf, plural, quote, shorten } from '../util/words.js';
import { countOf } from './gaps.js';
import type { Rule } from './rule.js';

/** Only a store knows what its loader opens, so all of this rule's findings are the stores' defects. */
export const missingFile: Rule = {
  title: 'missing file',
  kind: 'gap',
  severity: 'error',
  remark: 'file missing',
  headline(findings) {
    const [{ subject }] = findings as [(typeof findings)[0]];
    const what = findings.length === 1 && subject ? quote(shorten(subject, 50)) : plural(countOf(findings), 'file');
    return `${what} missing for ${listOf(distinct(findings.flatMap(targetsOf)).sort(byTarget), 3)}`;
  },
};
