// The oldest releases that load a build, and the line that says why.
import { withoutAlternatives } from '../analysis/alternatives.js';
import type { Build } from '../analysis/build.js';
import { highestFirst, type Need, needsIn, releaseFor } from '../analysis/needs.js';
import type { Report } from '../report/report.js';
import type { Settings } from '../settings/settings.js';
import { PLATFORM_NAMES, PLATFORMS } from '../targets/releases.js';
import { distinct } from '../util/collections.js';
import { listOf } from '../util/words.js';
import { policies } from './policy.js';

const MAX_REASONS = 3;

export function summaryOfNeeds(build: Build, settings: Settings): Pick<Report, 'needs' | 'needsSummary'> {
  const policyFor = policies(settings);
  const all =
    build.components.length === 0
      ? []
      : withoutAlternatives(needsIn(build, (component) => policyFor(component).targets));
  const found = PLATFORMS.map((platform) => ({ platform, needs: highestFirst(all, platform) })).filter(
    ({ needs }) => needs[0],
  );
  const sentences = found.map(
    ({ platform, needs }) => `Needs ${inWords(needs)}.${platform === 'rocm' ? ceilingOf(needs) : ''}`,
  );
  return {
    needs: Object.fromEntries(found.map(({ platform, needs }) => [platform, releaseFor(needs[0]!)])),
    needsSummary: sentences.join(' ') || undefined,
  };
}

/** `ROCm 6.2: code object version 6, CCOB version 2`, for needs that come highest first. */
export function inWords(needs: Need[]): string {
  const release = releaseFor(needs[0]!)!;
  const reasons = distinct(needs.flatMap((need) => (releaseFor(need) === release ? need.what : [])));
  return `${PLATFORM_NAMES[needs[0]!.platform]} ${release}: ${listOf(reasons, MAX_REASONS)}`;
}

/** Each major release of ROCm has only its own runtime library. */
function ceilingOf(needs: Need[]): string {
  const lowest = needs.findLast(({ library }) => library);
  if (!lowest) return '';
  return ` Only ROCm ${lowest.library!.major}.x has ${needs[0]!.what === lowest.what ? 'that library' : lowest.what}.`;
}
