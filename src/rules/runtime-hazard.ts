import { type HazardCause, HAZARDS } from '../names/rules.js';
import type { Finding } from '../report/finding.js';
import { distinct } from '../util/collections.js';
import { listOf } from '../util/words.js';
import { fromStores } from './from-stores.js';
import { archSpecific } from './hazards/arch-specific.js';
import { machineDemands } from './hazards/machine.js';
import { beyondDeclared, twoRuntimes } from './hazards/oldest-release.js';
import { oddBundles, strippedImages, unmatchedEntries, unmatchedGenerics } from './hazards/refused-images.js';
import { ptxOnly, risingNeeds } from './hazards/rise.js';
import { unreachedLibraries } from './linking.js';
import type { Rule } from './rule.js';

/** Returns a hazard's headline. A finding has a `subject`, such as `ROCm 7.0`, only if a newer release is needed. */
function headlineOf({ cause, subject }: Finding): string {
  return subject ? `now needs ${subject}` : (HAZARDS[cause as HazardCause] ?? 'a runtime hazard');
}

export const runtimeHazard: Rule = {
  title: 'runtime hazard',
  severity: 'warning',
  gravest: 'error',
  remark: 'may not load',
  headline: (findings) => listOf(distinct(findings.map(headlineOf)), 2),
  checks: [
    ...oddBundles,
    unmatchedEntries,
    unmatchedGenerics,
    strippedImages,
    beyondDeclared,
    twoRuntimes,
    risingNeeds,
    ptxOnly,
    archSpecific,
    ...machineDemands,
    unreachedLibraries,
    fromStores('runtime-hazard'),
  ],
};
