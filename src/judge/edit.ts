// Makes the report's `edit`: what to change in the config, and elsewhere, so that the change passes.
import { isDeepStrictEqual } from 'node:util';
import type { Build } from '../analysis/build.js';
import type { ConfigEdit } from '../report/report.js';
import { LIMIT_NAMES, limitText } from '../settings/limits.js';
import type { ConfigFile } from '../settings/load.js';
import { keyOf } from '../settings/schema.js';
import type { Settings } from '../settings/settings.js';
import { createHash } from '../util/hash.js';
import { listOf } from '../util/words.js';
import { accept, type Proposal } from './accept.js';

/** Returns the edit, or undefined if nothing needs to change or the build is damaged. */
export function editFor(before: Settings, config: ConfigFile, change: Proposal): ConfigEdit | undefined {
  const { name: file, text, overruled } = config;
  const accepted = accept(before, { ...change, isListGiven: overruled.includes('targets') });
  if (!accepted) return undefined;
  const { settings: after, unbuilt } = accepted;
  const settings = { ...after, ...Object.fromEntries(overruled.map((name) => [name, before[name]])) };
  const advice = [
    ...(overruled.includes('targets') ? adviceOnList(before.targets, after.targets) : []),
    ...LIMIT_NAMES.filter((name) => overruled.includes(name) && after[name] !== before[name]).map(
      (name) => `Raise the \`${keyOf(name)}\` input or flag to ${limitText(after[name]!)}. It overrules the config.`,
    ),
  ];
  if (change.base && unbuilt.length > 0)
    advice.push(`Neither build has code for ${listOf(unbuilt)}. Change \`targets\` by hand if no build should have.`);
  return advice.length > 0 || !isDeepStrictEqual(settings, before) ? { file, text, settings, advice } : undefined;
}

/** Returns a suggested `reason` for waivers. It names the change, since a waiver equal to base's covers no new loss. */
export function offeredReason(build: Build, commit?: string, pull?: number): string {
  if (pull) return `Intended in PR ${pull}`;
  if (commit) return `Intended in commit ${commit.slice(0, 7)}`;
  const files = build.inventory.files.map(({ path, size, bundles }) => [
    path,
    size,
    bundles.map((each) => each.storedSize),
  ]);
  return `Intended in build ${createHash('sha256').update(JSON.stringify(files)).digest('hex').slice(0, 7)}`;
}

function adviceOnList(before: string[] = [], after: string[] = []): string[] {
  const dropped = before.filter((gpu) => !after.includes(gpu));
  const added = after.filter((gpu) => !before.includes(gpu));
  const steps = [dropped.length > 0 && `remove ${listOf(dropped)}`, added.length > 0 && `add ${listOf(added)}`].filter(
    Boolean,
  );
  return steps.length > 0
    ? [`In the \`targets\` input or flag, ${steps.join(', and ')}. It overrules the config.`]
    : [];
}
