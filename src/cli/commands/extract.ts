import { resolve } from 'node:path';
import { assess } from '../../assess.js';
import { FAULT_RULES } from '../../names/rules.js';
import { logText } from '../../render/escape.js';
import { renderFinding } from '../../render/text.js';
import { isReport } from '../../report/load.js';
import { extract as extractImages } from '../../scan/extract.js';
import { loadSettings } from '../../settings/load.js';
import { UserError } from '../../util/errors.js';
import { listOf, plural } from '../../util/words.js';
import type { Invocation } from '../arguments.js';
import { print } from '../output.js';
import { type Terminal, withProgress } from '../terminal.js';

export async function extract(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  const { paths, out, target } = invocation;
  if (paths.length === 1 && (await isReport(resolve(terminal.cwd, paths[0]!))))
    throw new UserError(`${paths[0]} is a report, which holds no GPU code. Give "extract" the build itself.`);
  const { settings } = await loadSettings(invocation.settings, terminal.cwd);
  const { written, ...inventory } = await withProgress(terminal, invocation, settings, (options) =>
    extractImages(paths, { ...options, out: out!, target }),
  );
  const { findings, build } = assess(inventory, { ...settings, rules: undefined });
  const damage = findings.filter(({ rule, waived }) => !waived && [...FAULT_RULES, 'no-device-code'].includes(rule));
  const found = listOf([...build.targets.keys()]);
  const result =
    written.length > 0
      ? `Wrote ${plural(written.length, 'image')} to ${out}.`
      : `No image${target ? ` for ${target}` : ''} was found.${found && ` There is code for ${found}.`}`;
  await print(terminal, [
    ...damage.map((finding) => `${renderFinding(finding).join('\n')}\n\n`),
    `${logText(result)}\n`,
  ]);
  return settings.failOn === 'never' || (written.length > 0 && damage.length === 0);
}
