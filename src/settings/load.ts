import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readTextFile } from '../util/files.js';
import { LIMIT_NAMES } from './limits.js';
import { checkSettings, resolveSettings } from './resolve.js';
import type { Settings } from './settings.js';

export const DEFAULT_FILES = ['.github/fatcheck.yml', '.github/fatcheck.yaml'];

/** Flags or inputs, as typed. Undefined means not given. */
export type GivenSettings = { config?: string; exclude?: string[] } & {
  [Name in Exclude<keyof Settings, 'exclude'>]?: string | boolean;
};

/** The config file that settings came from. */
export interface ConfigFile {
  name: string;
  /** Empty if there is no file yet. */
  text: string;
  /** The settings that a flag or an input gave, so that an edit of the file would not change them. */
  overruled: (keyof Settings)[];
}

export function configNameOf({ config }: GivenSettings, root: string): string {
  return config ?? DEFAULT_FILES.find((each) => existsSync(resolve(root, each))) ?? DEFAULT_FILES[0]!;
}

/** Loads the settings: flags or inputs win over the config file. `otherwise` stands in if there is no file. */
export async function loadSettings(
  given: GivenSettings,
  root: string,
  otherwise: Partial<Settings> = {},
): Promise<{ settings: Settings; config: ConfigFile }> {
  const name = configNameOf(given, root);
  const flags = checkSettings(given);
  if (given.config === undefined && !existsSync(resolve(root, name)))
    return withoutFile(checkSettings(otherwise), flags);
  const { parseConfig } = await import('./config-file.js');
  const text = readTextFile(resolve(root, name), name);
  // A saved report's exclusions are kept, or the files that it left out would be reported as missing.
  const settings = resolveSettings({ exclude: otherwise.exclude ?? [] }, parseConfig(text, name), flags);
  return { settings, config: { name, text, overruled: overruledBy(flags) } };
}

export function withoutFile(...layers: Partial<Settings>[]): { settings: Settings; config: ConfigFile } {
  const settings = resolveSettings(...layers);
  return { settings, config: { name: DEFAULT_FILES[0]!, text: '', overruled: overruledBy(settings) } };
}

function overruledBy(given: Partial<Settings>): (keyof Settings)[] {
  return (['targets', ...LIMIT_NAMES] as const).filter((name) => given[name] !== undefined);
}
