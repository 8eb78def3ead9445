// An entry ID is kind-arch-vendor-os[-env]-targetID. It is parsed from the left, because target IDs hold dashes
// (`gfx9-4-generic`, `xnack-`) and several spellings have no `--`.
import { corrupt } from '../../bytes/format-error.js';
import { normaliseTarget, parseTarget } from '../../targets/target.js';
import { quote } from '../../util/words.js';
import type { Label } from './contents.js';

const HIP_KINDS = ['hip', 'hipv4', 'hcc'];

/** Undefined for the host's entry. */
export function parseEntryId(id: string): Label | undefined {
  const [kind = '', arch = '', vendor, os, ...rest] = id.split('-');
  if (kind === 'host') return undefined;
  if (!/^(gfx|sm_|amdgcnspirv)/.test(rest[0] ?? '')) rest.shift();
  // For a processor that it does not know, LLVM 19 adds a dash.
  const targetId = rest.join('-').replace(/(?<!xnack|sramecc)-$/, '');
  const offloadKind = HIP_KINDS.includes(kind) ? 'hip' : kind;
  const label = { id, triple: [arch, vendor, os].join('-'), offloadKind };

  if (os === undefined || !/^[a-z\d]+$/.test(kind)) throw corrupt(`its entry ID ${quote(id)} is malformed`);
  if (parseTarget(targetId)) return { ...label, target: normaliseTarget(targetId) };
  // OpenMP, SYCL and chipStar have entries for no particular processor. The HIP runtime could never choose one.
  if (offloadKind !== 'hip' || arch.startsWith('spirv')) return label;
  if (/^gfx\d[\w:+-]*$/.test(targetId)) return { ...label, target: targetId };
  throw corrupt(`its entry ID ${quote(id)} names no processor`);
}
