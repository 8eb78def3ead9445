import { inAnyScan } from './hazards/in-any-scan.js';
import { onOldestRocm } from './hazards/oldest-rocm.js';
import { newerVersions, sinceBase } from './hazards/since-base.js';
import type { Rule } from './rule.js';

export const runtimeHazard: Rule = {
  title: 'runtime hazard',
  kind: 'gap',
  severity: 'warning',
  gravest: 'error',
  remark: 'may not load',
  headline: (findings) =>
    findings.some(({ severity }) => severity === 'error') ? 'will not load everywhere' : 'may not load everywhere',
  *check({ build, diff, settings: { minRocm }, policyFor }) {
    for (const component of build.components) {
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
