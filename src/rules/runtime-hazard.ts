import { takenApart } from '../build/component.js';
import type { HazardCause } from '../names/rules.js';
import { distinct } from '../util/collections.js';
import { listOf } from '../util/words.js';
import { inAnyScan } from './hazards/in-any-scan.js';
import { onOldestRocm } from './hazards/oldest-rocm.js';
import { newerVersions, sinceBase } from './hazards/since-base.js';
import type { Rule } from './rule.js';

const HEADLINES: Record<HazardCause, string> = {
  'ccob-version': 'a CCOB version that not every ROCm loads',
  'magic-in-stream': 'a bundle that trips some loaders',
  'bundle-size': 'a bundle too large to load',
  'code-object-version': 'needs a newer ROCm',
  stripped: 'stripped code objects',
  'generic-target': 'a generic target that may not load',
  spirv: 'needs a newer ROCm',
  'entry-id': 'entry IDs that do not load',
  'file-name': 'file names that do not load',
  'kpack-path': 'kpack archives out of reach',
  'kpack-overlay': 'a partial kpack archive',
  'ptx-only': 'PTX in place of a cubin',
  'fatbin-compression': 'needs a newer driver',
};

export const runtimeHazard: Rule = {
  title: 'runtime hazard',
  kind: 'gap',
  severity: 'warning',
  gravest: 'error',
  remark: 'may not load',
  headline: (findings) =>
    listOf(distinct(findings.map(({ cause }) => HEADLINES[cause as HazardCause] ?? 'a runtime hazard')), 2),
  *check({ build, diff, settings: { minRocm }, policyFor }) {
    for (const component of takenApart(build.components)) {
      const { targets } = policyFor(component);
      const always = [...inAnyScan(component, targets)].filter(
        ({ cause }) => minRocm === undefined || cause !== 'ccob-version',
      );
      for (const hazard of [...always, ...(minRocm === undefined ? [] : onOldestRocm(component, minRocm, targets))])
        yield { ...hazard, path: component.path, component };
    }
    for (const pair of diff?.pairs ?? []) {
      const { targets, cubins } = policyFor(pair.head);
      const hazards = [
        ...(minRocm === undefined ? newerVersions(pair) : []),
        ...sinceBase(
          pair,
          targets?.filter((each) => !cubins.includes(each)),
        ),
      ];
      for (const hazard of hazards) yield { ...hazard, path: pair.head.path, component: pair.head, compared: true };
    }
  },
};
