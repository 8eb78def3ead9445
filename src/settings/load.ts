import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readTextFile } from '../util/text-file.js';
import { resolveSettings } from './resolve.js';
import type { Settings } from './settings.js';
import { plainValue } from './value.js';

const DEFAULT_FILES = ['.github/fatcheck.yml', '.github/fatcheck.yaml'];

/** Flags or inputs, as typed. Undefined means not given. */
export interface GivenSettings {
  config?: string;
  targets?: string;
  exclude?: string[];
  failOn?: string;
  maxSize?: string;
  maxGrowth?: string;
  maxFileSize?: string;
  minRocm?: string;
  kernels?: boolean;
}

/** Lays what was given over the config file, or over `otherwise` where there is no file. */
export async function loadSettings(
  given: GivenSettings,
  root: string,
  otherwise: Partial<Settings> = {},
): Promise<Settings> {
  const name = given.config ?? DEFAULT_FILES.find((each) => existsSync(resolve(root, each)));
  if (name === undefined) return resolveSettings(plainValue(otherwise), plainValue(given));
  const { YamlValue } = await import('./yaml-value.js');
  const file = YamlValue.parse(readTextFile(resolve(root, name), name), name);
  // What a saved scan left out is not in it, and must not be taken for missing.
  return resolveSettings(plainValue({ exclude: otherwise.exclude }), file, plainValue(given));
}
