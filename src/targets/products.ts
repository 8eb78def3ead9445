import { distinct } from '../util/collections.js';
import { listOf } from '../util/words.js';
import { processorOf } from './target.js';

const PRODUCTS = new Map(
  Object.entries({
    gfx803: 'MI6/MI8',
    gfx900: 'MI25/Vega 10',
    gfx906: 'MI50/Radeon VII',
    gfx908: 'MI100',
    gfx90a: 'MI210/MI250',
    gfx90c: 'Renoir/Cezanne',
    gfx942: 'MI300/MI325',
    gfx950: 'MI350/MI355',
    gfx1010: 'RX 5700',
    gfx1011: 'Pro V520',
    gfx1012: 'RX 5500',
    gfx1030: 'RX 6800/6900',
    gfx1031: 'RX 6700',
    gfx1032: 'RX 6600',
    gfx1033: 'Van Gogh',
    gfx1034: 'RX 6500 XT',
    gfx1035: 'Radeon 680M',
    gfx1036: 'Raphael',
    gfx1100: 'RX 7900',
    gfx1101: 'RX 7700/7800',
    gfx1102: 'RX 7600',
    gfx1103: 'Radeon 780M',
    gfx1150: 'Strix Point',
    gfx1151: 'Strix Halo',
    gfx1152: 'Krackan',
    gfx1153: 'Radeon 820M',
    gfx1200: 'RX 9060',
    gfx1201: 'RX 9070',
    gfx1250: 'MI450',
    sm_50: 'GTX 750',
    sm_52: 'GTX 900',
    sm_53: 'Jetson Nano',
    sm_60: 'P100',
    sm_61: 'P40/GTX 10',
    sm_70: 'V100',
    sm_75: 'T4/RTX 20',
    sm_80: 'A100',
    sm_86: 'A10/RTX 30',
    sm_87: 'Jetson Orin',
    sm_89: 'L40/RTX 40',
    sm_90: 'H100',
    sm_100: 'B200',
    sm_103: 'B300',
    sm_107: 'Rubin',
    sm_110: 'Jetson Thor',
    sm_120: 'RTX 50',
    sm_121: 'DGX Spark',
  }),
);

/** The best-known GPUs of a target. */
export function productOf(target: string): string | undefined {
  return PRODUCTS.get(processorOf(target));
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
