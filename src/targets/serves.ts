import { entryOf } from '../util/collections.js';
import { GENERIC_MEMBERS, LIKELY_GENERIC } from './processors.js';
import { type AmdTarget, type NvidiaTarget, parseTarget, SPIRV, type Target } from './target.js';

/** Whether the runtime finds code for `required` among the targets of one unit. */
export function serves(targets: readonly string[], required: string): boolean {
  const wanted = parsed(required);
  if (!wanted) return targets.includes(required);
  const held = targets.map(parsed);
  if (wanted.vendor === 'nvidia') return held.some((each) => each?.vendor === 'nvidia' && servesNvidia(each, wanted));

  const amd = held.filter((each) => each?.vendor === 'amd');
  if (amd.some((each) => servesAmd(each, wanted))) return true;
  const members = GENERIC_MEMBERS.get(wanted.processor) ?? [];
  return (
    members.length > 0 && members.every((processor) => amd.some((each) => servesAmd(each, { ...wanted, processor })))
  );
}

/** Whether code for `target` is of use to `required` in any mode. */
export function isFor(target: string, required: string): boolean {
  const [held, wanted] = [parsed(target), parsed(required)];
  if (held?.vendor === 'amd' && wanted?.vendor === 'amd') {
    return runsOn(held.processor, wanted.processor) || inGeneric(wanted.processor, held.processor);
  }
  if (held?.vendor !== 'nvidia' || wanted?.vendor !== 'nvidia') return false;
  return held.number === wanted.number || servesNvidia(held, wanted);
}

// A requirement that leaves a feature out asks for the usual mode: xnack off, and sramecc either way.
function servesAmd(held: AmdTarget, wanted: AmdTarget): boolean {
  return (
    runsOn(held.processor, wanted.processor) &&
    (!held.xnack || held.xnack === (wanted.xnack ?? '-')) &&
    (!held.sramecc || !wanted.sramecc || held.sramecc === wanted.sramecc)
  );
}

function runsOn(code: string, processor: string): boolean {
  return code === processor || code === SPIRV || inGeneric(code, processor);
}

function inGeneric(generic: string, processor: string): boolean {
  return GENERIC_MEMBERS.get(generic)?.includes(processor) === true || LIKELY_GENERIC.get(processor) === generic;
}

function servesNvidia(held: NvidiaTarget, wanted: NvidiaTarget): boolean {
  if (held.code === 'lto' || held.number > wanted.number) return false;
  if (wanted.code === 'compute' && (held.code !== 'compute' || held.suffix !== wanted.suffix)) return false;
  if (wanted.suffix && held.suffix !== wanted.suffix) return false;
  if (held.suffix === 'a') return held.number === wanted.number;
  if (held.suffix === '' && held.code === 'compute') return true;
  return Math.floor(held.number / 10) === Math.floor(wanted.number / 10);
}

// The same few names are asked about once per unit.
const cache = new Map<string, Target | null>();

function parsed(name: string): Target | null {
  return entryOf(cache, name, () => parseTarget(name) ?? null);
}
