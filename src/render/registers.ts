import type { Resource } from '../inventory/code.js';
import type { Outcome } from '../judge/outcome.js';
import { vendorOf } from '../targets/target.js';
import { formatCount, shorten } from '../util/words.js';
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

/** One line on the kernel whose use of registers and memory changed most for the worse, or else for the better. */
export function registersLine({ report: { comparison } }: Outcome): string | undefined {
  const [worst] = comparison?.resources ?? [];
  if (!worst) return undefined;
  const labels = vendorOf(worst.target) === 'nvidia' ? CUDA_LABELS : LABELS;
  const changes = Object.entries(labels).flatMap(([resource, label]) => {
    const change = worst.changes[resource as Resource];
    return change ? `${label} ${formatCount(change.base)} → ${formatCount(change.head)}` : [];
  });
  return `Registers and memory changed most in ${kernelName(worst.name, 80)} on ${shorten(worst.target, 60)}: ${changes.join(', ')}.`;
}
