// Works out the oldest ROCm and CUDA releases that load a build, and writes the report's sentence on why.
import type { Build } from '../analysis/build.js';
import { highestFirst, type Need, needsIn, withoutAlternatives } from '../analysis/needs.js';
import type { Report } from '../report/report.js';
import type { Settings } from '../settings/settings.js';
import { PLATFORM_NAMES, PLATFORMS } from '../targets/releases.js';
import { byTarget } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { listOf } from '../util/words.js';
import { policies } from './policy.js';

const MAX_REASONS = 3;

export function summaryOfNeeds(build: Build, settings: Settings): Pick<Report, 'needs' | 'needsSummary'> {
  const policyFor = policies(settings);
  const all = build.components.length > 0 ? needsIn(build, (component) => policyFor(component).targets) : [];
  const used = withoutAlternatives(all);
  const needs: Report['needs'] = {};
  const sentences: string[] = [];
  for (const platform of PLATFORMS) {
    const own = highestFirst(used, platform);
    if (!own[0]) continue;
    const { release } = own[0];
    const highest = own.filter((need) => need.release === release);
    const reasons = listOf(distinct(highest.map(({ what }) => what)), MAX_REASONS);
    needs[platform] = release;
    sentences.push(`Needs ${PLATFORM_NAMES[platform]} ${release}${onWhichGpus(highest)}: ${reasons}.`);
    const ceiling = own.findLast(({ runtime, support }) => runtime && support.removedIn);
    if (ceiling) sentences.push(`Only ROCm ${ceiling.runtime!.major}.x has ${ceiling.what}.`);
  }
  return { needs, needsSummary: sentences.join(' ') || undefined };
}

/** Returns text such as ` on sm_90` if a release is needed only on the GPUs that run PTX, and otherwise ''. */
export function onWhichGpus(needs: Need[]): string {
  if (!needs.every(({ gpus }) => gpus?.length)) return '';
  return ` on ${listOf(distinct(needs.flatMap(({ gpus = [] }) => gpus)).sort(byTarget), 6)}`;
}
