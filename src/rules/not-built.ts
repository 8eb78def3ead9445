import { WHOLE_SCAN } from '../report/finding.js';
import { targetSizes } from '../build/sizes.js';
import { serves } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { withProduct } from './phrases.js';
import type { Rule } from './rule.js';

export const notBuilt: Rule = {
  id: 'not-built',
  severity: 'notice',
  needsBase: true,
  *check({ files, pairing, settings: { targets } }) {
    if (!pairing || !targets) return;
    const built = [...targetSizes(files).keys()];
    for (const target of targetSizes(pairing.base).keys()) {
      if (
        !vendorOf(target) ||
        built.includes(target) ||
        serves(built, target) ||
        targets.some((listed) => serves([target], listed))
      )
        continue;
      yield {
        path: WHOLE_SCAN,
        target,
        compared: true,
        message: `${withProduct(target)} was built on base and is not in \`targets\`. Its absence makes the sizes look smaller.`,
        help: 'Nothing is needed if this build leaves it out on purpose.',
      };
    }
  },
};
