// GPUs as people write them, from ROCm's table of GPU architectures and NVIDIA's list of compute capabilities.
const MODELS: Record<string, string> = {
  gfx803: 'mi6 mi8',
  gfx900: 'mi25 vega10',
  gfx906: 'mi50 mi60 vii',
  gfx908: 'mi100',
  gfx90a: 'mi200 mi210 mi250 mi250x',
  gfx90c: 'renoir lucienne cezanne',
  gfx942: 'mi300 mi300a mi300x mi325 mi325x',
  gfx950: 'mi350 mi350x mi355 mi355x',
  gfx1010: 'rx5700',
  gfx1011: 'v520',
  gfx1012: 'rx5500 w5500',
  gfx1030: 'rx6800 rx6900 rx6950 w6800 v620',
  gfx1031: 'rx6700 rx6750',
  gfx1032: 'rx6600 rx6650 w6600',
  gfx1033: 'vangogh',
  gfx1034: 'rx6500',
  gfx1035: '680m',
  gfx1036: 'raphael',
  gfx1100: 'rx7900 w7800 w7900',
  gfx1101: 'rx7700 rx7800 w7700 v710',
  gfx1102: 'rx7600 rx7700s',
  gfx1103: '780m',
  gfx1150: 'strixpoint 890m',
  gfx1151: 'strixhalo 8060s',
  gfx1152: 'krackan',
  gfx1153: '820m',
  gfx1200: 'rx9060',
  gfx1201: 'rx9070 r9700',
  gfx1250: 'mi450 mi450x mi455x',
  sm_70: 'v100',
  sm_75: 't4 rtx2060 rtx2070 rtx2080',
  sm_80: 'a100',
  sm_86: 'rtx3060 rtx3070 rtx3080 rtx3090',
  sm_89: 'l4 l40 l40s rtx4060 rtx4070 rtx4080 rtx4090',
  sm_90: 'h100 h200',
  sm_100: 'b200',
  sm_120: 'rtx5060 rtx5070 rtx5080 rtx5090',
};

export const TARGET_BY_MODEL: ReadonlyMap<string, string> = new Map(
  Object.entries(MODELS).flatMap(([target, models]) => models.split(' ').map((model) => [model, target])),
);

const BRANDS = '(?:(?:amd|instinct|radeon|pro|ai|nvidia|geforce|tesla)[ _-]?)*';
const MODEL =
  '(?:mi|rtx|rx|vega|[abhlrtvw])[ _-]?\\d{1,4}[amsx]?|\\d{3,4}[ms]|\\d{4}(?=[ _-]?(?:xt|gre))|vii|(?:strix|van)[ _-]?[a-z]+';
const VARIANT = '(?:[ _-]?(?:xtx|xt|gre|ti|super))*';
const PRODUCT = new RegExp(`(?<![\\w:.+-])${BRANDS}(${MODEL})${VARIANT}(?![\\w.+-])`, 'gi');

/** Makes one word of each product's name, which may have several: `Radeon RX 7900 XTX` becomes `rx7900`. */
export function withModelsAsWords(text: string): string {
  return text
    .replace(/[™®]/g, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(PRODUCT, (_, model: string) => model.replace(/[ _-]/g, '').replace(/^\d{4}$/, 'rx$&'));
}
