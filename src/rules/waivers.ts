import type { Finding } from '../report/finding.js';
import type { Waiver } from '../settings/settings.js';
import { processorOf } from '../targets/target.js';
import { pathMatcher } from '../util/paths.js';
import { quote } from '../util/words.js';

export interface ActiveWaiver {
  waiver: Waiver;
  /** Base's stored report had it too. */
  isInherited: boolean;
  isUsed: boolean;
  /** `paths` are the finding's own, and those of the libraries that it stands for. */
  covers(finding: Finding, paths: string[], isLoss: boolean): boolean;
}

export function activate(waivers: Waiver[], baseWaivers: Waiver[]): ActiveWaiver[] {
  return waivers.map((waiver) => {
    const { rule, path, target, cause } = waiver;
    const matches = path === undefined ? () => true : pathMatcher([path]);
    const isInherited = baseWaivers.some((each) => sameWaiver(each, waiver));
    return {
      waiver,
      isInherited,
      isUsed: false,
      covers: (finding, paths, isLoss) =>
        rule === finding.rule &&
        // A waiver that was merged for one loss must not hide the next.
        !(isInherited && isLoss) &&
        (target === undefined || target === finding.target || target === processorOf(finding.target ?? '')) &&
        (cause === undefined || cause === finding.cause) &&
        paths.some(matches),
    };
  });
}

/** A new reason makes a new waiver, which is how a second intended loss in the same place is accepted. */
export function sameWaiver(a: Waiver, b: Waiver): boolean {
  return (['rule', 'path', 'target', 'cause', 'reason'] as const).every((key) => a[key] === b[key]);
}

export function describeWaiver({ rule, path, target, cause }: Waiver): string {
  const parts = [quote(rule), cause && `(${quote(cause)})`, target && `for ${target}`, path && `in ${quote(path)}`];
  return parts.filter(Boolean).join(' ');
}
