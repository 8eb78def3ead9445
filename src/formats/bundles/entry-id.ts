// An entry ID is kind-arch-vendor-os[-env]-targetID. It is parsed from the left, because target IDs hold dashes
// (`gfx9-4-generic`, `xnack-`) and several spellings have no `--`.
import { corrupt } from '../../bytes/format-error.js';
import { PROCESSORS } from '../../targets/processors.js';
import { normaliseTarget, parseTarget } from '../../targets/target.js';
import { memoised } from '../../util/collections.js';
import { quote } from '../../util/words.js';
import type { EntryLabel } from './contents.js';

const HIP_KINDS = ['hip', 'hipv4', 'hcc'];
/** Processors so new that our table may lack a feature of theirs. */
const FEATURES_UNKNOWN = /^gfx(12-?5|13)/;

/** The runtime matches IDs with different code in each kind of bundle, and never sees those of an rdc object. */
export type Container = 'plain' | 'compressed' | 'rdc';

interface EntryId {
  kind: string;
  arch: string;
  os: string;
  /** Absent where the triple has three fields. */
  environment: string | undefined;
  targetId: string;
}

/** Undefined for the host's entry. */
export function parseEntryId(id: string, container: Container): Readonly<EntryLabel> | undefined {
  return labelsIn(container)(id);
}

/** Every unit of a library has the same IDs. */
const labelsIn = memoised((container: Container) => memoised((id: string) => labelOf(id, container), 256));

function labelOf(id: string, container: Container): EntryLabel | undefined {
  const [kind = '', arch = '', vendor, os, ...rest] = id.split('-');
  if (kind === 'host') return undefined;
  const environment = /^(gfx|sm_|amdgcnspirv)/.test(rest[0] ?? '') ? undefined : rest.shift();
  // For a processor that it does not know, LLVM 19 adds a dash.
  const targetId = rest.join('-').replace(/(?<!xnack|sramecc)-$/, '');
  const offloadKind = HIP_KINDS.includes(kind) ? 'hip' : kind;
  const label = { id, triple: [arch, vendor, os].join('-'), offloadKind };

  if (os === undefined || !/^[a-z\d]+$/.test(kind)) throw corrupt(`its entry ID ${quote(id)} is malformed`);
  const withColons = targetId.replace(/-(?=(xnack|sramecc)[+-])/g, ':');
  if (parseTarget(withColons)) {
    const target = normaliseTarget(withColons);
    const isLoaded = offloadKind === 'hip' && container !== 'rdc' && target.startsWith('gfx');
    return { ...label, target, ...(isLoaded && matchOf({ kind, arch, os, environment, targetId }, container)) };
  }
  // OpenMP, SYCL and chipStar have entries for no particular processor. The HIP runtime could never choose one.
  if (offloadKind !== 'hip' || arch.startsWith('spirv')) return label;
  if (/^gfx\d[\w:+-]*$/.test(targetId)) return { ...label, target: targetId };
  throw corrupt(`its entry ID ${quote(id)} names no processor`);
}

/** What the HIP runtimes 5.2 to 7.2 make of each spelling. */
function matchOf(id: EntryId, container: Container): Pick<EntryLabel, 'unmatched' | 'matchedBy'> {
  const { kind, environment, targetId } = id;
  const unmatched = whyUnmatched({ ...id, environment: environment ?? '' }, container);
  if (unmatched) return { unmatched };
  if (environment === undefined) {
    const matchedBy = kind === 'hip' && container === 'plain' ? { before: '6.0' } : undefined;
    return { unmatched: 'it has one dash before the processor, not two', matchedBy };
  }
  return container === 'plain' && /:xnack.:sramecc/.test(targetId)
    ? { unmatched: 'it names xnack before sramecc', matchedBy: { from: '6.4' } }
    : {};
}

function whyUnmatched({ kind, arch, os, environment, targetId }: EntryId, container: Container): string | undefined {
  if (arch.startsWith('amdgpu')) return 'its architecture is written "amdgpu", not "amdgcn"';
  if (os !== 'amdhsa') return 'its system is not "amdhsa"';
  if (environment === 'unknown' && container === 'plain')
    return 'it has "unknown" before the processor, which works only in a compressed bundle';
  if (kind === 'hcc' && container === 'compressed') return 'its kind is "hcc", which works only in a plain bundle';
  const target = parseTarget(targetId);
  if (!target) return 'it has a dash before a feature, not a colon';

  const processor = target.vendor === 'amd' ? PROCESSORS.get(target.processor) : undefined;
  if (target.vendor !== 'amd' || !processor || FEATURES_UNKNOWN.test(processor.name)) return undefined;
  const lacking = (['sramecc', 'xnack'] as const).find((feature) => target[feature] && !processor[feature]);
  return lacking && `it names ${lacking}, which ${processor.name} does not have`;
}
