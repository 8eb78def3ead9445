import { WHOLE_SCAN } from '../report/finding.js';
import { gpuName, withProduct } from '../targets/products.js';
import { serves } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { isAmong } from './gaps.js';
import type { Context, Draft, Rule } from './rule.js';

export const notBuilt: Rule = {
  title: 'target not built',
  kind: 'advice',
  severity: 'notice',
  *check(context) {
    yield* leftOutOfList(context);
    yield* leftToFallBack(context);
  },
};

function* leftOutOfList({ build, diff, settings: { targets } }: Context): Generator<Draft> {
  if (!diff || !targets) return;
  const built = [...build.targets.keys()];
  for (const target of diff.base.targets.keys()) {
    const isAccountedFor =
      built.includes(target) || serves(built, target) || targets.some((listed) => serves([target], listed));
    if (!vendorOf(target) || isAccountedFor) continue;
    yield {
      path: WHOLE_SCAN,
      target,
      compared: true,
      message: `${withProduct(target)} was built on base and is not in \`targets\`. Its absence makes the sizes look smaller.`,
      help: 'Nothing is needed if this build leaves it out on purpose.',
    };
  }
}

/** Stores that need not serve every listed GPU, because their libraries have another way. */
function* leftToFallBack(context: Context): Generator<Draft> {
  for (const component of context.build.components.filter(({ traits }) => traits.demand !== 'listed')) {
    const { path, traits } = component;
    for (const target of context.policyFor(component).targets ?? []) {
      if (component.coverage(target).lacking.length === 0 || isAmong(context.reported(['lost-target'], path), target))
        continue;
      yield {
        path,
        target,
        message: `It has nothing for ${target}. ${traits.effect!(gpuName(target))}`,
        help: `${traits.howToBuild(target, false)}. Nothing is needed if that is intended.`,
      };
    }
  }
}
