import type { Build } from '../analysis/build.js';
import type { Settings, Waiver } from '../settings/settings.js';
import { globIndex } from '../util/globs.js';
import { listOf, quote } from '../util/words.js';
import { ruleOf } from '../rules/registry.js';
import { amongWaivers, describeWaiver } from '../settings/waivers.js';
import type { Base } from './judge.js';

/** Lists the settings that had no effect, and what the comparison left out. */
export function notesOn(
  { inventory, components }: Build,
  { failOn, maxGrowth, overrides, rules }: Settings,
  unusedWaivers: Waiver[],
  base: Base | undefined,
): string[] {
  const isInherited = amongWaivers(base?.settings?.waivers ?? []);
  const notes = unusedWaivers
    .filter(({ rule }) => rules?.[rule] !== 'off' && (base || !ruleOf(rule)?.needsBase))
    .filter((waiver) => !(mayBeOfChange(waiver) && isInherited(waiver)))
    .map((waiver) => `The waiver of ${describeWaiver(waiver)} matches nothing. Correct it or delete it.`);
  const overridesFor = globIndex(overrides, ({ path }) => path);
  const used = new Set([...inventory.files, ...components].flatMap(({ path }) => overridesFor(path)));
  for (const { path } of overrides.filter((override) => !used.has(override)))
    notes.push(`The override for ${quote(path)} matches nothing in this scan.`);
  if (base) return [...notes, ...notesOnBase(base)];
  if (failOn === 'new')
    notes.push('With no base, `fail-on: new` cannot tell what is new. It fails only on damage and `no-device-code`.');
  if (maxGrowth) notes.push('With no base, `max-growth` was not checked.');
  return notes;
}

/** Whether a waiver may be for a difference from base. Such a waiver is expected to match nothing once merged. */
function mayBeOfChange({ rule }: Waiver): boolean {
  return ruleOf(rule)?.findsLosses ?? ruleOf(rule)?.severity !== 'error';
}

function notesOnBase({ limitedBy, oldDigestsBy, stale }: Base): string[] {
  const notes: string[] = [];
  if (limitedBy)
    notes.push(`fatcheck ${limitedBy} made one of the two scans, so only losses were compared, and not sizes or code.`);
  else if (oldDigestsBy)
    notes.push(
      `fatcheck ${oldDigestsBy} made one of the two scans, and its digests of GPU code cannot be compared with today's. So every target counts as changed.`,
    );
  if (stale.length > 0)
    notes.push(`The comparison leaves out ${listOf(stale.map(quote), 3)}, because the scan has a newer version too.`);
  return notes;
}
