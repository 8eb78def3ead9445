import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readTextFile } from '../util/text-file.js';
import { checkSettings, resolveSettings } from './resolve.js';
import type { Settings } from './settings.js';

export const DEFAULT_FILES = ['.github/fatcheck.yml', '.github/fatcheck.yaml'];

/** Flags or inputs, as typed. Undefined means not given. */
export type GivenSettings = { config?: string; exclude?: string[] } & {
  [Name in Exclude<keyof Settings, 'exclude'>]?: string | boolean;
};

/** Lays what was given over the config file, or over `otherwise` where there is no file. */
export async function loadSettings(
  given: GivenSettings,
  root: string,
  otherwise: Partial<Settings> = {},
): Promise<Settings> {
  const name = given.config ?? DEFAULT_FILES.find((each) => existsSync(resolve(root, each)));
  if (name === undefined) return resolveSettings(checkSettings(otherwise), checkSettings(given));
  const { parseConfig } = await import('./config-file.js');
  const file = parseConfig(readTextFile(resolve(root, name), name), name);
  // What a saved scan left out is not in it, and must not be taken for missing.
  return resolveSettings({ exclude: otherwise.exclude ?? [] }, file, checkSettings(given));
}
