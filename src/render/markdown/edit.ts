// The comment's last section: the edit of the config that accepts the change.
import { isDeepStrictEqual } from 'node:util';
import { needsEdit } from '../../report/finding.js';
import { editConfig } from '../../settings/edit-config.js';
import { DEFAULT_FILES } from '../../settings/load.js';
import { groupBy } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { quote } from '../../util/words.js';
import { diffLines } from '../edit.js';
import type { Leg } from '../leg.js';
import { codeBlock, inline } from './markup.js';

/** The longest config for which a diff is shown. A longer one takes too long to compare. */
const MAX_CONFIG_LENGTH = 200_000;

/** Returns the "If this is intended" section, both `whole`, with a diff for each config file, and `short`, without. */
export function editSection(all: Leg[]): { whole: string[]; short: string[] } {
  const legs = all.filter(isOffered);
  const byFile = [...groupBy(legs, ({ report }) => report.edit!.file)];
  const diffs = byFile.flatMap(([file, own]) => diffOf(file, own));
  const advice = legs.flatMap(({ name, report }) =>
    report.edit!.advice.map((line) => `- ${inline(name ? `${quote(name)}: ${line}` : line)}`),
  );
  const commands = byFile.flatMap(([file, own]) => (needsCommand(own) ? quote(commandFor(file, own)) : []));
  // A report with a commit came from the Action, which stores it as an artifact.
  const kind = legs[0]?.report.commit ? '`fatcheck-report` artifact' : 'JSON report';
  const reports = all.length > 1 ? `the ${kind} of each failing leg` : `this run's ${kind}`;
  const command = commands.length > 0 ? [`run ${commands.join(' or ')} on ${reports}`] : [];
  const lead = (ways: string[]): string[] => {
    const how = ways.length > 0 ? `, ${inline(ways.join(', or '))}` : '';
    return ways.length + advice.length > 0 ? [[`**If this is intended**${how}:`, ...advice].join('\n')] : [];
  };
  const short = lead(command).map((text) => text.replace(/:$/, '.'));
  return { whole: diffs.length > 0 ? [...lead([...command, 'make this edit']), ...diffs] : short, short };
}

/** Whether to offer a leg's config edit in the comment: yes for an error or a new GPU, no for mere tidying. */
function isOffered({ report: { edit, comparison, settings }, findings }: Leg): boolean {
  if (!edit) return false;
  const hasNewGpu = comparison?.targets.some(({ base, head }) => base === 0 && head > 0) ?? false;
  return findings.some(needsEdit) || (hasNewGpu && edit.settings.targets?.join() !== settings.targets?.join());
}

function needsCommand(legs: Leg[]): boolean {
  return legs.some(({ report }) => report.comparison && !isDeepStrictEqual(report.settings, report.edit!.settings));
}

function commandFor(file: string, legs: Leg[]): string {
  const isNew = ({ report }: Leg): boolean =>
    report.edit!.settings.waivers.some(({ reason }) => !report.settings.waivers.some((old) => old.reason === reason));
  const flags = [DEFAULT_FILES.includes(file) ? '' : ' --config FILE', legs.some(isNew) ? ' --reason "WHY"' : ''];
  return `fatcheck accept REPORT${flags.join('')}`;
}

function diffOf(file: string, legs: Leg[]): string[] {
  const { text } = legs[0]!.report.edit!;
  if (text.length > MAX_CONFIG_LENGTH) return [];
  try {
    const edited = legs.reduce(
      (each, { report }) => editConfig(each, file, report.settings, report.edit!.settings),
      text,
    );
    const lines = diffLines(file, text, edited);
    return lines.length > 0 ? [codeBlock('diff', lines)] : [];
  } catch (error) {
    // No diff is shown if the config cannot be parsed. A fork's report can hold any text there.
    if (error instanceof UserError) return [];
    throw error;
  }
}
