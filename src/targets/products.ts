// The products of each target, from ROCm's table of GPU architectures and NVIDIA's list of compute capabilities.
import { distinct } from '../util/collections.js';
import { listOf } from '../util/words.js';
import { processorOf } from './target.js';

const PRODUCTS = Object.entries<[label: string, models: string]>({
  gfx803: ['MI6/MI8', 'mi6 mi8'],
  gfx900: ['MI25/Vega 10', 'mi25 vega10'],
  gfx906: ['MI50/Radeon VII', 'mi50 mi60 vii'],
  gfx908: ['MI100', 'mi100'],
  gfx90a: ['MI210/MI250', 'mi200 mi210 mi250 mi250x'],
  gfx90c: ['Renoir/Cezanne', 'renoir lucienne cezanne'],
  gfx942: ['MI300/MI325', 'mi300 mi300a mi300x mi308x mi325 mi325x'],
  gfx950: ['MI350/MI355', 'mi350 mi350x mi355 mi355x'],
  gfx1010: ['RX 5700', 'rx5700'],
  gfx1011: ['Pro V520', 'v520'],
  gfx1012: ['RX 5500', 'rx5500 w5500'],
  gfx1030: ['RX 6800/6900', 'rx6800 rx6900 rx6950 w6800 v620'],
  gfx1031: ['RX 6700', 'rx6700 rx6750'],
  gfx1032: ['RX 6600', 'rx6600 rx6650 w6600'],
  gfx1033: ['Van Gogh', 'vangogh'],
  gfx1034: ['RX 6500 XT', 'rx6500'],
  gfx1035: ['Radeon 680M', '680m'],
  gfx1036: ['Raphael', 'raphael'],
  gfx1100: ['RX 7900', 'rx7900 w7800 w7900'],
  gfx1101: ['RX 7700/7800', 'rx7700 rx7800 w7700 v710'],
  gfx1102: ['RX 7600', 'rx7600 rx7700s'],
  gfx1103: ['Radeon 780M', '740m 760m 780m'],
  gfx1150: ['Strix Point', 'strixpoint 880m 890m'],
  gfx1151: ['Strix Halo', 'strixhalo 8050s 8060s'],
  gfx1152: ['Krackan', 'krackan'],
  gfx1153: ['Radeon 820M', '820m'],
  gfx1200: ['RX 9060', 'rx9060'],
  gfx1201: ['RX 9070', 'rx9070 r9700'],
  gfx1250: ['MI450', 'mi450 mi450x mi455x'],
  sm_50: ['GTX 750', ''],
  sm_52: ['GTX 900', ''],
  sm_53: ['Jetson Nano', 'jetsonnano'],
  sm_60: ['P100', 'p100'],
  sm_61: ['P40/GTX 10', 'p4 p40 gtx1050 gtx1060 gtx1070 gtx1080'],
  sm_70: ['V100', 'v100'],
  sm_75: [
    'T4/RTX 20',
    't4 gtx1650 gtx1660 rtx2060 rtx2070 rtx2080 quadrortx4000 quadrortx5000 quadrortx6000 quadrortx8000',
  ],
  sm_80: ['A100', 'a30 a100 a800'],
  sm_86: [
    'A10/RTX 30',
    'a2 a10 a10g a16 a40 a2000 a4000 a4500 a5000 a5500 a6000 rtx3050 rtx3060 rtx3070 rtx3080 rtx3090',
  ],
  sm_87: ['Jetson Orin', 'orin'],
  sm_89: [
    'L40/RTX 40',
    'l4 l20 l40 l40s rtx4060 rtx4070 rtx4080 rtx4090 rtx2000ada rtx4000ada rtx4500ada rtx5000ada rtx5880ada rtx6000ada',
  ],
  sm_90: ['H100', 'h20 h100 h200 h800 gh200'],
  sm_100: ['B200', 'b100 b200 gb200'],
  sm_103: ['B300', 'b300 gb300'],
  sm_107: ['Rubin', 'rubin'],
  sm_110: ['Jetson Thor', 'thor t4000 t5000'],
  sm_120: ['RTX 50', 'rtx5050 rtx5060 rtx5070 rtx5080 rtx5090 rtxpro2000 rtxpro4000 rtxpro4500 rtxpro5000 rtxpro6000'],
  sm_121: ['DGX Spark', 'gb10 dgxspark'],
});

const LABELS: ReadonlyMap<string, string> = new Map(PRODUCTS.map(([target, [label]]) => [target, label]));

/** The models that a list of targets may name, as `withModelsAsWords` writes them. */
export const TARGET_BY_MODEL: ReadonlyMap<string, string> = new Map(
  PRODUCTS.flatMap(([target, [, models]]) => (models.match(/\S+/g) ?? []).map((model) => [model, target])),
);

const GAP = '[ _-]?';
/** Words before and after a model that do not change its target. */
const BRANDS = `(?:(?:amd|instinct|radeon|pro|ai|nvidia|geforce|tesla|rtx(?=${GAP}a\\d)|jetson(?!${GAP}nano)|agx)${GAP})*`;
const VARIANTS = `(?:${GAP}(?:xtx|xt|gre|ti|super|nx|nano|agx|sff|generation|blackwell|pcie|sxm\\d?|nvl|\\d+${GAP}gb))*`;
const MODEL = [
  `(?:quadro${GAP})?rtx${GAP}(?:pro${GAP})?\\d{4}(?:(?:${GAP}sff)?${GAP}ada)?`,
  `(?:mi|gtx|rx|vega|g[bh]|[abhlprtvw])${GAP}\\d{1,4}[agmsx]?`,
  '\\d{3,4}[ms]',
  `\\d{4}(?=${GAP}(?:xt|gre))`,
  `(?:strix|van|dgx|jetson)${GAP}[a-z]+`,
  'vii|orin|thor',
].join('|');
const PRODUCT = new RegExp(`(?<![\\w:.+-])${BRANDS}(${MODEL})${VARIANTS}(?![\\w.+-])`, 'gi');
const ENTRY = new RegExp(`${PRODUCT.source}|[^\\s;,"'\`‘’“”[\\]\\\\]+`, 'gi');

/** Makes one word of each product's name, which may have several: `Radeon RX 7900 XTX` becomes `rx7900`. */
export function withModelsAsWords(text: string): string {
  return tidy(text).replace(PRODUCT, (_, model: string) => model.replace(/[ _-]|sff/gi, '').replace(/^\d{4}$/, 'rx$&'));
}

/** Splits a list into its entries as they are written. A product's name is one entry, whatever its spaces. */
export function entriesOfList(text: string): string[] {
  return tidy(text.replace(/#.*/g, '')).match(ENTRY) ?? [];
}

function tidy(text: string): string {
  return text.replace(/[™®]/g, '').replace(/[^\S\n]+/g, ' ');
}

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
