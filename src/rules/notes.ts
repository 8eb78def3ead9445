import { componentsOf } from '../build/components.js';
import type { FileRecord } from '../inventory/inventory.js';
import { pathMatcher } from '../util/paths.js';
import { describeWaiver, type Settings, type Waiver } from '../settings/settings.js';
import { quote } from '../util/words.js';
import { RULES } from './registry.js';

/** Remarks on settings that did not take effect. */
export function notesOn(
  files: FileRecord[],
  { failOn, maxGrowth, overrides }: Settings,
  unusedWaivers: Waiver[],
  hasBase: boolean,
): string[] {
  const notes = unusedWaivers
    .filter(({ rule }) => hasBase || !RULES.some(({ id, needsBase }) => id === rule && needsBase))
    .map((waiver) => {
      const advice =
        waiver.rule === 'lost-target'
          ? 'It holds only for the change that adds it: delete it, or give it a new reason.'
          : 'Correct it or delete it.';
      return `The waiver of ${describeWaiver(waiver)} matches nothing. ${advice}`;
    });
  const paths = [...files, ...componentsOf(files)].map(({ path }) => path);
  for (const { path } of overrides) {
    if (!paths.some(pathMatcher([path]))) notes.push(`The override for ${quote(path)} matches nothing in this scan.`);
  }
  if (hasBase) return notes;
  if (failOn === 'new')
    notes.push('With no base, `fail-on: new` cannot tell what is new. It fails only on damage and `no-device-code`.');
  if (maxGrowth) notes.push('With no base, `max-growth` was not checked.');
  return notes;
}
