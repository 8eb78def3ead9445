import type { HazardCause } from '../names/rules.js';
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

const HEADLINES: Record<HazardCause, string> = {
  'ccob-version': 'a CCOB version that not every ROCm loads',
  'magic-in-stream': 'a bundle that some loaders misread',
  'bundle-size': 'a bundle too large to load',
  'code-object-version': 'needs a newer ROCm or CUDA',
  stripped: 'stripped code objects',
  'generic-target': 'a generic target that may not load',
  spirv: 'needs a newer ROCm',
  'entry-id': 'entry IDs that do not load',
  'file-name': 'file names that do not load',
  'kpack-path': 'kpack archives in the wrong place',
  'kpack-overlay': 'a partial kpack archive',
  'arch-specific': 'lost GPU-specific code',
  'ptx-only': 'PTX in place of a cubin',
  'fatbin-compression': 'needs a newer driver',
  'runtime-library': 'needs a new runtime library',
  'library-path': 'a library that the run path misses',
  'ptx-version': 'needs a newer driver',
  hostcall: 'kernels now need PCIe atomics',
  'dynamic-stack': 'kernels now need a dynamic stack',
  'executable-stack': 'now needs an executable stack',
  glibc: 'now needs a newer glibc',
};

/** Only a rising need has a subject, which is the release. */
function headlineOf({ cause, subject }: Finding): string {
  return subject ? `now needs ${subject}` : (HEADLINES[cause as HazardCause] ?? 'a runtime hazard');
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
