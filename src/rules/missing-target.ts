import { imagesOf, isUnreadable, targetsOf } from '../build/components.js';
import { coverageOf } from '../build/coverage.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { byTarget, vendorOf } from '../targets/target.js';
import { listOf } from '../util/words.js';
import { consequence, howToBuild, share, withProduct } from './phrases.js';
import type { Context, Draft, Rule } from './rule.js';

export const missingTarget: Rule = {
  id: 'missing-target',
  severity: 'error',
  *check(context) {
    for (const component of context.components) {
      const { path } = component;
      const { targets = [], anyBundle } = context.policyFor(path);
      for (const target of targets) {
        const { served, total, lacking } = coverageOf(component, target);
        if (lacking.length === 0 || (anyBundle && (served > 0 || isUnreadable(component)))) continue;
        const held = targetsOf(component).sort(byTarget);
        const message =
          served > 0
            ? `${share(lacking.length, total)} ${lacking.length === 1 ? 'has' : 'have'} no code for ${target}. ${consequence(component, lacking, target)}`
            : `No code for ${withProduct(target)}. It has ${held.length > 0 ? listOf(held, 12) : 'none for any GPU'}.`;
        const otherwise =
          served > 0
            ? 'If the gap is intended, set `coverage: any-bundle` for this path.'
            : 'If it is not needed, take it out of `targets`.';
        yield {
          path,
          target,
          units: lacking.length,
          message,
          help: `${howToBuild(component, target, served > 0)}. ${otherwise}`,
        };
      }
    }
    yield* absentVendors(context);
  },
};

/** A component answers only for its own vendor, so a vendor that nothing was built for would otherwise pass. */
function* absentVendors(context: Context): Generator<Draft> {
  const { components, settings } = context;
  const hasCode = components.some((component) => component.external || imagesOf(component).length > 0);
  if (!hasCode || context.hasUnread() || components.some(isUnreadable)) return;
  const present = new Set(
    components.flatMap((component) =>
      component.kind === 'kpack' ? ['amd'] : imagesOf(component).map(({ target }) => vendorOf(target)),
    ),
  );
  for (const target of settings.targets ?? []) {
    if (present.has(vendorOf(target))) continue;
    const vendor = vendorOf(target) === 'amd' ? 'AMD' : 'NVIDIA';
    yield {
      path: WHOLE_SCAN,
      target,
      message: `No code for ${withProduct(target)}. No file has ${vendor} code at all.`,
      help: `Check that the ${vendor} part was built and is under the scanned path, or take ${target} out of \`targets\`.`,
    };
  }
}
