import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { distinct } from '../util/collections.js';
import { FAIL_ON } from '../report/finding.js';
import { DEFAULT_SETTINGS, type Settings } from './settings.js';
import { parseTargetList } from '../targets/list.js';
import { readTextFile } from '../util/text-file.js';
import { parseChoice, parseGrowth, parseSize } from './values.js';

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

/** Lays what was given over the config file, or over `otherwise` where there is no file. Exclusions add up. */
export async function loadSettings(
  given: GivenSettings,
  root: string,
  otherwise: Partial<Settings> = {},
): Promise<Settings> {
  const name = given.config ?? DEFAULT_FILES.find((each) => existsSync(resolve(root, each)));
  const file =
    name === undefined
      ? otherwise
      : (await import('./config-file.js')).parseConfig(readTextFile(resolve(root, name), name), name);
  const { targets, failOn, maxSize, maxGrowth } = given;
  return {
    targets: targets === undefined || targets.trim().toLowerCase() === 'auto' ? file.targets : parseTargetList(targets),
    exclude: distinct([...(file.exclude ?? []), ...(given.exclude ?? [])]),
    failOn: failOn === undefined ? (file.failOn ?? DEFAULT_SETTINGS.failOn) : parseChoice(failOn, FAIL_ON, 'fail-on'),
    kernels: given.kernels ?? file.kernels ?? DEFAULT_SETTINGS.kernels,
    maxSize: maxSize === undefined ? file.maxSize : parseSize(maxSize, 'max-size'),
    maxGrowth: maxGrowth === undefined ? file.maxGrowth : parseGrowth(maxGrowth, 'max-growth'),
    overrides: file.overrides ?? [],
    waivers: file.waivers ?? [],
  };
}
