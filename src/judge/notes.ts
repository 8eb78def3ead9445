import type { Build } from '../analysis/build.js';
import type { Settings, Waiver } from '../settings/settings.js';
import { globIndex } from '../util/globs.js';
import { quote } from '../util/words.js';
import { ruleOf } from '../rules/registry.js';
import { describeWaiver } from '../settings/waivers.js';

/** Remarks on settings that did not take effect. */
export function notesOn(
  { inventory, components }: Build,
  { failOn, maxGrowth, overrides, rules }: Settings,
  unusedWaivers: Waiver[],
  hasBase: boolean,
): string[] {
  const notes = unusedWaivers
    .filter(({ rule }) => rules?.[rule] !== 'off' && (hasBase || !ruleOf(rule)?.needsBase))
    .map((waiver) => {
      const advice =
        waiver.rule === 'lost-target'
          ? 'It holds only for the change that adds it: delete it, or give it a new reason.'
          : 'Correct it or delete it.';
      return `The waiver of ${describeWaiver(waiver)} matches nothing. ${advice}`;
    });
  const overridesFor = globIndex(overrides, ({ path }) => path);
  const used = new Set([...inventory.files, ...components].flatMap(({ path }) => overridesFor(path)));
  for (const { path } of overrides.filter((override) => !used.has(override)))
    notes.push(`The override for ${quote(path)} matches nothing in this scan.`);
  if (hasBase) return notes;
  if (failOn === 'new')
    notes.push('With no base, `fail-on: new` cannot tell what is new. It fails only on damage and `no-device-code`.');
  if (maxGrowth) notes.push('With no base, `max-growth` was not checked.');
  return notes;
}
