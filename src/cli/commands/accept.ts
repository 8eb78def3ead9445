// `fatcheck accept`: edits the config so that a change has no error.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { reopen } from '../../assess.js';
import { isDamage } from '../../names/rules.js';
import { diffLines } from '../../render/edit.js';
import { logText } from '../../render/escape.js';
import { storiesOf } from '../../render/stories.js';
import { paragraphs } from '../../render/text-table.js';
import { renderFinding } from '../../render/text.js';
import { needsEdit } from '../../report/finding.js';
import { loadReport } from '../../report/load.js';
import type { Report } from '../../report/report.js';
import { editConfig } from '../../settings/edit-config.js';
import { configNameOf } from '../../settings/load.js';
import type { Settings } from '../../settings/settings.js';
import { amongWaivers, describeWaiver } from '../../settings/waivers.js';
import { isOlder } from '../../targets/releases.js';
import { UserError } from '../../util/errors.js';
import { readTextFile } from '../../util/files.js';
import type { Invocation } from '../arguments.js';
import { print, writeOutput } from '../output.js';
import type { Terminal } from '../terminal.js';
import { compare } from './check.js';

/** The first release whose reports hold the edit. */
const STORES_EDITS = '1.3.0';

export async function accept(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  const name = configNameOf(invocation.settings, terminal.cwd);
  const path = resolve(terminal.cwd, name);
  const exists = existsSync(path);
  // A config that is not there yet is no error here.
  const given = { ...invocation.settings, config: exists ? name : undefined };
  const outcome =
    invocation.paths.length === 1
      ? reopen(await readComparison(invocation, terminal))
      : await compare({ ...invocation, settings: given }, terminal);
  const damage = storiesOf(outcome).filter((story) => isDamage(story.rule) && needsEdit(story));
  if (damage.length > 0) {
    const findings = damage.map((story) => renderFinding(story));
    await print(terminal, [paragraphs([...findings, ['Nothing was written, because damage cannot be accepted.']])]);
    return false;
  }

  const { settings, edit } = outcome.report;
  const text = exists ? readTextFile(path, name) : '';
  const editedWith = (after: Settings): string => editConfig(text, name, settings, after);
  const isEdited = edit !== undefined && editedWith(edit.settings) !== text;
  const edited = isEdited ? editedWith(withReason(edit.settings, settings, invocation.reason)) : text;
  if (isEdited) writeOutput(terminal, name, [edited]);
  const result = isEdited ? `Wrote ${name}. Commit it with the change.` : `${name} needs no edit.`;
  await print(terminal, [paragraphs([diffLines(name, text, edited), [result, ...(edit?.advice ?? [])].map(logText)])]);
  return true;
}

async function readComparison({ paths, settings }: Invocation, { cwd }: Terminal): Promise<Report> {
  const name = paths[0]!;
  const report = await loadReport(name, cwd);
  const instead = 'Use "fatcheck accept BASE HEAD", where each side is a build or a report.';
  if (!report.comparison) throw new UserError(`${name} holds no comparison with a base. ${instead}`);
  if (isOlder(report.tool?.version ?? '1.0.0', STORES_EDITS))
    throw new UserError(`${name} was made by a fatcheck older than ${STORES_EDITS}, and holds no edit. ${instead}`);
  if (Object.entries(settings).some(([key, value]) => key !== 'config' && value !== undefined))
    throw new UserError(`${name} is judged already, so no flag can change its settings. ${instead}`);
  return report;
}

/** Gives each new waiver the user's reason. */
function withReason(after: Settings, before: Settings, reason: string | undefined): Settings {
  const isOld = amongWaivers(before.waivers);
  const waivers = after.waivers.map((waiver) => {
    if (isOld(waiver)) return waiver;
    const what = `a waiver of ${describeWaiver(waiver)}`;
    if (!reason) throw new UserError(`This change needs ${what}. Say why it is intended, with --reason "TEXT".`);
    if (!isOld({ ...waiver, reason })) return { ...waiver, reason };
    throw new UserError(
      `An earlier change used that reason for ${what}, so it would cover nothing. Give another --reason.`,
    );
  });
  return { ...after, waivers };
}
