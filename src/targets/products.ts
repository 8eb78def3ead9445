import { distinct } from '../util/collections.js';
import { listOf } from '../util/words.js';
import { LABELS } from './product-names.js';
import { processorOf } from './target.js';

/** The best-known GPUs of a target. */
export function productOf(target: string): string | undefined {
  return LABELS.get(processorOf(target));
}

/** The ways in which a sentence names one GPU or several. */
export interface GpuNames {
  /** The first of the targets. */
  first: string;
  /** `gfx942 and gfx1100` */
  ids: string;
  /** `gfx942 (MI300/MI325) and gfx1100 (RX 7900)` */
  full: string;
  /** `MI300/MI325 and RX 7900`, for a sentence on where code will not run. */
  products: string;
  /** `ids`, or `those targets` for many. */
  brief: string;
  isMany: boolean;
}

export function namesOfGpus(targets: readonly string[]): GpuNames {
  const [first = ''] = targets;
  const unknown = (target: string): string =>
    targets.length > 1 ? target : target.startsWith('compute_') ? 'GPUs that need this PTX' : 'that GPU';
  return {
    first,
    ids: listOf(targets, 24),
    full: listOf(targets.length <= 4 ? targets.map(withProduct) : targets, 24),
    products: listOf(distinct(targets.map((target) => productInMode(target) ?? unknown(target))), 6),
    brief: targets.length <= 3 ? listOf(targets) : 'those targets',
    isMany: targets.length > 1,
  };
}

/** `gfx1100 (RX 7900)` */
export function withProduct(target: string): string {
  const product = productInMode(target);
  return product ? `${target} (${product})` : target;
}

/** A mode that the GPU does not usually run in is named, since the GPU as such is not meant. */
function productInMode(target: string): string | undefined {
  const product = productOf(target);
  const modes = [target.includes(':xnack+') && 'xnack on', target.includes(':sramecc-') && 'sramecc off'].filter(
    Boolean,
  );
  return product && modes.length > 0 ? `${product} with ${modes.join(' and ')}` : product;
}
