// The one-line remarks, such as which GPUs' code changed, that the text, comment and size map share.
import type { Resource } from '../inventory/code.js';
import type { Outcome } from '../judge/outcome.js';
import { byTarget, vendorOf } from '../targets/target.js';
import { formatCount, listOf, plural, quote, shorten } from '../util/words.js';
import { kernelName } from './tables/kernels.js';

const LABELS: Record<Resource, string> = {
  vgprSpills: 'VGPR spills',
  sgprSpills: 'SGPR spills',
  scratch: 'scratch bytes',
  occupancy: 'occupancy',
  vgprs: 'VGPRs',
  sgprs: 'SGPRs',
  lds: 'LDS bytes',
};
const CUDA_LABELS = { ...LABELS, vgprs: 'registers', scratch: 'stack bytes', lds: 'shared bytes' };

export function factsOf(outcome: Outcome): string[] {
  return [changedCodeLine(outcome), registersLine(outcome), outcome.report.needsSummary].flatMap((line) => line ?? []);
}

export function notesOf({ report, isUnchecked }: Outcome): string[] {
  const advice =
    'With no target list and no base, a lost target would pass. `fatcheck init` writes a list for this build.';
  return isUnchecked && report.passed ? [...report.notes, advice] : report.notes;
}

/** Returns a sentence on the kernel whose use of registers and memory worsened most, or else improved most. */
export function registersLine({ report: { comparison }, findings }: Outcome): string | undefined {
  const [worst] = comparison?.resources ?? [];
  // The sentence is left out if there is a `register-spill` finding, which already names the worst kernel.
  if (!worst || findings.some(({ rule }) => rule === 'register-spill')) return undefined;
  const labels = vendorOf(worst.target) === 'nvidia' ? CUDA_LABELS : LABELS;
  const changes = Object.entries(labels).flatMap(([resource, label]) => {
    const change = worst.changes[resource as Resource];
    return change ? `${label} ${formatCount(change.base)} → ${formatCount(change.head)}` : [];
  });
  return `Registers and memory changed most in ${kernelName(worst.name, 80)} on ${shorten(worst.target, 60)}: ${changes.join(', ')}.`;
}

/** Says which GPUs' code changed. There is no such line without a base. */
export function changedCodeLine({ report: { comparison, settings }, build, findings }: Outcome): string | undefined {
  const { changedTargets, changedCode } = comparison ?? {};
  const all = (settings.targets ?? [...build.targets.keys()]).toSorted(byTarget);
  if (!changedTargets || !changedCode || all.length === 0) return undefined;
  const names = (some: string[]): string =>
    some.length > 3 && all.every((target) => some.includes(target))
      ? `all ${some.length} targets`
      : listOf(
          some.toSorted(byTarget).map((target) => shorten(target.replaceAll('`', "'"), 60)),
          12,
        );
  // "GPU code is the same" is not said if a target was lost, since it would read as if nothing were.
  if (changedTargets.length === 0)
    return findings.some(({ rule }) => rule === 'lost-target') ? undefined : `GPU code is the same for ${names(all)}.`;

  const changed = changedCode.kernels.map(({ target }) => target);
  const unknown = all.filter((gpu) => changedTargets.includes(gpu) && !changed.includes(gpu));
  const same = all.filter((gpu) => !changedTargets.includes(gpu));
  const counts = changedCode.kernels.map(({ count }) => count);
  return [
    changed.length > 0 && `GPU code changed for ${names(changed)}, ${whereChanged(counts, changedCode.largest)}.`,
    unknown.length > 0 && `It is not known whether GPU code changed for ${names(unknown)}.`,
    same.length > 0 && `Unchanged: ${names(same)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Returns words such as `in up to 845 kernels each`, from the number of changed kernels for each target. */
function whereChanged(counts: number[], largest: string[]): string {
  const most = counts.reduce((a, b) => Math.max(a, b));
  if (most === 0) return 'but not in any kernel';
  if (most === 1 && largest.length === 1) return `in ${quote(shorten(largest[0]!, 60))}`;
  return `in ${counts.every((count) => count === most) ? '' : 'up to '}${plural(most, 'kernel')}${counts.length > 1 ? ' each' : ''}`;
}
