// `fatcheck init`: says what a build runs on, and writes a config that keeps it so.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { assess } from '../../assess.js';
import { starterSettings } from '../../judge/starter.js';
import { configText, renderRefusal, renderWelcome } from '../../render/init.js';
import { loadIfReport } from '../../report/load.js';
import { inspect } from '../../scan/inspect.js';
import { configNameOf, DEFAULT_FILES } from '../../settings/load.js';
import { checkSettings, resolveSettings } from '../../settings/resolve.js';
import { pathBelow } from '../../util/below.js';
import { UserError } from '../../util/errors.js';
import type { Invocation } from '../arguments.js';
import { print, writeOutput } from '../output.js';
import { type Terminal, withProgress } from '../terminal.js';

export async function init(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  const { paths, settings: given } = invocation;
  const name = configNameOf(given, terminal.cwd);
  refuseExisting(terminal, name);
  const settings = resolveSettings(checkSettings(given));
  const saved = await loadIfReport(paths, terminal.cwd);
  const scanned = saved ?? (await withProgress(terminal, invocation, settings, (options) => inspect(paths, options)));

  const outcome = assess(scanned, settings);
  const starter = outcome.report.passed && starterSettings(outcome.build, settings);
  if (!starter) {
    await print(terminal, [renderRefusal(outcome)]);
    return false;
  }
  const judged = assess(scanned, starter);
  refuseExisting(terminal, name);
  writeOutput(terminal, name, [configText(judged.report)]);
  const file = {
    paths: saved ? ['YOUR_BUILD'] : paths.map((path) => inWorkspace(terminal, path)),
    name: inWorkspace(terminal, name),
    isDefault: DEFAULT_FILES.includes(name),
  };
  await print(terminal, [renderWelcome(judged, file)]);
  return true;
}

/** Makes a path relative to the working folder, which is somewhere else on a runner. */
function inWorkspace({ cwd }: Terminal, path: string): string {
  const below = pathBelow(cwd, resolve(cwd, path));
  return below === undefined ? path : below || '.';
}

function refuseExisting({ cwd }: Terminal, name: string): void {
  if (existsSync(resolve(cwd, name)))
    throw new UserError(
      `${name} is there already, and init replaces no file. Move it away, or give another name with --config.`,
    );
}
