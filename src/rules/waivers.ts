import type { Finding } from '../report/finding.js';
import type { Waiver } from '../settings/settings.js';
import { processorOf } from '../targets/target.js';
import { globIndex } from '../util/globs.js';
import { quote } from '../util/words.js';

/** Gives the waivers that cover a finding. `paths` are its own, and those of the libraries that it stands for. */
export function waiverIndex(waivers: Waiver[]): (finding: Finding, paths: string[]) => Waiver[] {
  const [withPath, anywhere] = [waivers.filter(({ path }) => path), waivers.filter(({ path }) => !path)];
  const at = globIndex(withPath, ({ path }) => path!);
  const order = new Map(waivers.map((waiver, index) => [waiver, index]));
  return (finding, paths) =>
    [...anywhere, ...paths.flatMap(at)]
      .filter(
        ({ rule, target, cause }) =>
          rule === finding.rule &&
          (target === undefined || target === finding.target || target === processorOf(finding.target ?? '')) &&
          (cause === undefined || cause === finding.cause),
      )
      .sort((a, b) => order.get(a)! - order.get(b)!);
}

/** Tests whether a waiver is one of these. A new reason makes a new waiver, which is how a second loss in one place is accepted. */
export function amongWaivers(waivers: Waiver[]): (waiver: Waiver) => boolean {
  const keyOf = ({ rule, path, target, cause, reason }: Waiver): string =>
    JSON.stringify([rule, path, target, cause, reason]);
  const keys = new Set(waivers.map(keyOf));
  return (waiver) => keys.has(keyOf(waiver));
}

export function describeWaiver({ rule, path, target, cause }: Waiver): string {
  const parts = [quote(rule), cause && `(${quote(cause)})`, target && `for ${target}`, path && `in ${quote(path)}`];
  return parts.filter(Boolean).join(' ');
}
