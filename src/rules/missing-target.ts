import type { Component } from '../build/component.js';
import { hasGpuCode } from '../inventory/gpu-code.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { gpuName, withProduct } from '../targets/products.js';
import { REAL } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { listOf } from '../util/words.js';
import { describeGap, gapHeadline, isAmong } from './gaps.js';
import { mayDiffer } from './policy.js';
import type { Context, Draft, Rule } from './rule.js';

export const missingTarget: Rule = {
  title: 'missing target',
  kind: 'gap',
  severity: 'error',
  remark: 'missing',
  headline: (findings) => gapHeadline(findings, ['has no code for', 'have no code for'], 'missing'),
  *check(context) {
    for (const component of context.build.components) {
      if (component.traits.demand !== 'listed') continue;
      const { required: targets, cubins } = context.policyFor(component);
      for (const target of targets) {
        const required = cubins.includes(target) ? target + REAL : target;
        const { served, lacking } = component.coverage(required);
        const isExcused =
          (served > 0 || component.state === 'damaged') && mayDiffer(component, lacking, context.policyFor);
        if (lacking.length === 0 || isExcused) continue;
        if (!isAmong(context.reported(['missing-file'], component.path), target))
          yield describe(component, target, required);
      }
    }
    yield* absentVendors(context);
  },
};

function describe(component: Component, target: string, required: string): Draft {
  const { served, lacking } = component.coverage(required);
  const { fields, who, isPlural, effect } = describeGap(component, target, lacking);
  const holder = component.members?.find(({ path }) => path === fields.path) ?? component;
  const howToBuild = holder.traits.howToBuild(target, served > 0);
  const code = required === target ? 'code' : 'cubin';
  const onlyPtx = required !== target && lacking.every((unit) => unit.serves(target));
  const outcome = onlyPtx
    ? `On ${gpuName(target)} the driver must compile its PTX, which \`-real\` rules out.`
    : effect;
  if (served > 0) {
    const message = `${who} ${isPlural ? 'have' : 'has'} no ${code} for ${target}. ${outcome}`;
    return {
      ...fields,
      message,
      help: `${howToBuild}. If the gap is intended, set \`coverage: any-bundle\` for this path.`,
    };
  }
  const held = holder.targets.length > 0 ? listOf(holder.targets, 12) : 'none for any GPU';
  const message = `No ${code} for ${withProduct(target)}. It has ${held}. ${modeRemark(holder, target)}${outcome}`;
  return { ...fields, message, help: `${howToBuild}. If it is not needed, take it out of \`targets\`.` };
}

/** Why code that looks right does not count. */
function modeRemark({ targets }: Component, target: string): string {
  const own = targets.filter((each) => each.startsWith(`${target}:`));
  if (own.length === 0) return '';
  return `The GPU runs with ${own.every((each) => each.includes('xnack+')) ? 'xnack off as a rule' : 'sramecc on'}. `;
}

/** A component answers only for its own vendor, so a vendor that nothing was built for would otherwise pass. */
function* absentVendors(context: Context): Generator<Draft> {
  const components = context.build.components.filter(({ traits }) => traits.demand !== 'none');
  const hasCode = components.some(({ files }) => files.some(hasGpuCode));
  if (!hasCode || context.hasUnread() || components.some(({ state }) => state === 'damaged')) return;
  const present = new Set(components.flatMap(({ vendors }) => vendors));
  for (const target of context.settings.targets ?? []) {
    if (present.has(vendorOf(target)!)) continue;
    const vendor = vendorOf(target) === 'amd' ? 'AMD' : 'NVIDIA';
    yield {
      path: WHOLE_SCAN,
      target,
      message: `No code for ${withProduct(target)}. No file has ${vendor} code at all.`,
      help: `Check that the ${vendor} part was built and is under the scanned path, or take ${target} out of \`targets\`.`,
    };
  }
}
