import { EMBEDDED_SMS, GENERIC_MEMBERS, LIKELY_GENERIC, ORIN, SRAMECC_ON, WITHOUT_XNACK_MODES } from './processors.js';
import { type AmdTarget, type NvidiaTarget, parseTarget, processorOf, SPIRV } from './target.js';

/** A requirement such as `sm_89-real`, which PTX does not meet. */
export const REAL = '-real';

/** Whether the runtime finds code for `required` among the targets of one unit. */
export function serves(targets: readonly string[], required: string): boolean {
  const needsCubin = required.endsWith(REAL);
  const wanted = parseTarget(needsCubin ? required.slice(0, -REAL.length) : required);
  if (!wanted) return targets.includes(required);
  const held = targets.map(parseTarget);
  if (wanted.vendor === 'nvidia') {
    return held.some(
      (each) => each?.vendor === 'nvidia' && (!needsCubin || each.code === 'sm') && servesNvidia(each, wanted),
    );
  }

  const amd = held.filter((each) => each?.vendor === 'amd');
  if (amd.some((each) => servesAmd(each, wanted))) return true;
  const members = GENERIC_MEMBERS.get(wanted.processor) ?? [];
  return (
    members.length > 0 && members.every((processor) => amd.some((each) => servesAmd(each, { ...wanted, processor })))
  );
}

/** The target that serves `required` in place of code of its own: a generic, SPIR-V or PTX. */
export function standInFor(targets: readonly string[], required: string): string | undefined {
  const isStandIn = (target: string): boolean =>
    processorOf(target) !== processorOf(required) && !target.startsWith('sm_') && !required.startsWith('compute_');
  const own = targets.filter((target) => !isStandIn(target));
  if (serves(own, required)) return undefined;
  return targets.filter(isStandIn).findLast((target) => serves([target], required));
}

/** Whether code for `target` may be of use to `required` in any mode. */
export function isFor(target: string, required: string): boolean {
  const [held, wanted] = [parseTarget(target), parseTarget(required)];
  if (held?.vendor === 'amd' && wanted?.vendor === 'amd') {
    return runsOn(held.processor, wanted.processor) || inGeneric(wanted.processor, held.processor);
  }
  if (held?.vendor !== 'nvidia' || wanted?.vendor !== 'nvidia') return false;
  // Whether Orin loads these depends on the toolkit, which only the image shows.
  if (required === ORIN && (target === 'sm_80' || target === 'sm_86')) return true;
  return held.number === wanted.number || servesNvidia(held, wanted);
}

/** Whether code for `target` is of use to a listed GPU. With no list, all code is. */
export function isForListed(target: string, listed: readonly string[] | undefined): boolean {
  return listed?.some((gpu) => isFor(target, gpu)) ?? true;
}

/** Whether two names can mean the same GPU in the same mode. */
export function overlap(a: string, b: string): boolean {
  const [first, second] = [parseTarget(a), parseTarget(b)];
  if (first?.vendor !== 'amd' || second?.vendor !== 'amd') return processorOf(a) === processorOf(b);
  const agree = (feature: 'xnack' | 'sramecc'): boolean =>
    !first[feature] || !second[feature] || first[feature] === second[feature];
  return (
    first.processor === second.processor &&
    agree('sramecc') &&
    (agree('xnack') || WITHOUT_XNACK_MODES.includes(first.processor))
  );
}

/** A requirement that leaves a feature out asks for the mode that the GPU usually runs in. */
function servesAmd(held: AmdTarget, wanted: AmdTarget): boolean {
  const sramecc = wanted.sramecc ?? (SRAMECC_ON.includes(wanted.processor) ? '+' : undefined);
  return (
    runsOn(held.processor, wanted.processor) &&
    (!held.xnack || held.xnack === (wanted.xnack ?? '-') || WITHOUT_XNACK_MODES.includes(wanted.processor)) &&
    (!held.sramecc || !sramecc || held.sramecc === sramecc)
  );
}

function runsOn(code: string, processor: string): boolean {
  return code === processor || code === SPIRV || inGeneric(code, processor);
}

function inGeneric(generic: string, processor: string): boolean {
  return GENERIC_MEMBERS.get(generic)?.includes(processor) === true || LIKELY_GENERIC.get(processor) === generic;
}

function servesNvidia(held: NvidiaTarget, wanted: NvidiaTarget): boolean {
  // CUDA 13 renamed sm_101 to sm_110.
  const [code, gpu] = [held, wanted].map(({ number }) => (number === 101 ? 110 : number)) as [number, number];
  if (held.code === 'lto' || code > gpu) return false;
  if (wanted.code === 'compute' && (held.code !== 'compute' || held.suffix !== wanted.suffix)) return false;
  if (wanted.suffix && held.suffix !== wanted.suffix) return false;
  if (held.suffix === '' && held.code === 'compute') return true;
  if (held.suffix === 'a' || EMBEDDED_SMS.includes(code) || EMBEDDED_SMS.includes(gpu)) return code === gpu;
  return Math.floor(code / 10) === Math.floor(gpu / 10);
}
