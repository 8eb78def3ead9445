import { parseArgs } from 'node:util';
import { type OutputFormat, RENDERERS } from '../render/registry.js';
import type { GivenSettings } from '../settings/load.js';
import { FLAGS } from '../settings/schema.js';
import { parseChoice } from '../settings/values.js';
import { messageOf, UserError } from '../util/errors.js';
import { suggestion } from '../util/words.js';

const COMMANDS = ['init', 'scan', 'diff', 'accept', 'explain', 'extract'] as const;
const FORMATS = Object.keys(RENDERERS) as OutputFormat[];
const MAX_JOBS = 256;
const SEE_HELP = 'See "fatcheck --help".';

const SETTING_FLAGS = FLAGS.filter(({ value }) => value !== '');
/** A setting that is on by default has a flag that turns it off. */
const OFF_SWITCHES = FLAGS.filter(({ value }) => value === '');

/** Each flag that takes a value, and the commands that it is for. */
const VALUE_FLAGS: Record<string, readonly string[]> = {
  ...Object.fromEntries(SETTING_FLAGS.map(({ key, commands = COMMANDS }) => [key, commands])),
  base: ['scan'],
  config: COMMANDS,
  jobs: COMMANDS,
  format: ['scan', 'diff'],
  output: ['scan', 'diff', 'explain'],
  out: ['extract'],
  target: ['explain', 'extract'],
  kernel: ['explain'],
  reason: ['accept'],
};
const SWITCHES = [...OFF_SWITCHES.map(({ key }) => `no-${key}`), 'help', 'version'];

const SETTING_LINES = FLAGS.map(
  ({ key, value, help }) => `  ${(value ? `--${key} ${value}` : `--no-${key}`).padEnd(20)}  ${help}`,
);

export const USAGE = `fatcheck checks the GPU code in libraries, folders and packages.

Usage
  fatcheck init <path...>                     say what a build runs on, and write a config
  fatcheck scan <path...> [--base REPORT]     check a build, or a saved report again
  fatcheck diff <base> <head>                 each side is a path or a saved JSON report
  fatcheck accept <report> [--reason TEXT]    edit the config so that an intended change passes
  fatcheck accept <base> <head> [--reason TEXT]
  fatcheck explain <path...> [--target T] [--kernel REGEX]
                                              what is large, what spills, and what would save
                                              space, in a build or a saved report
  fatcheck extract <path...> --out DIR [--target T]
                                              write each image to a file of its own
Options
${SETTING_LINES.join('\n')}
  --config FILE         default: .github/fatcheck.yml, if there is one
  --jobs N              threads to use; default: one per core, up to 8
  --format FORMAT       ${Object.keys(RENDERERS).join(', ')}; default: text
  --output FILE         write there instead of to stdout
  -h, --help            show this text
  -v, --version         show the version

Exit codes
  0 passed    1 a finding at or above --fail-on    2 could not do the job
  init, accept, explain and extract exit 1 if the input is damaged or has nothing to show
`;

export interface Invocation {
  command: (typeof COMMANDS)[number];
  paths: string[];
  settings: GivenSettings;
  format: OutputFormat;
  jobs?: number;
  base?: string;
  output?: string;
  out?: string;
  target?: string;
  kernel?: RegExp;
  reason?: string;
}

export function parseArguments(args: string[]): Invocation | 'help' | 'version' {
  const { flags, words } = tokenise(args);
  if (flags.has('help') || words[0] === 'help') return 'help';
  if (flags.has('version')) return 'version';
  const [name, ...paths] = words;
  if (name === undefined)
    throw new UserError(`Give a command: init, scan, diff, accept, explain or extract. ${SEE_HELP}`);
  const command = parseChoice(name, COMMANDS, 'The command');

  for (const flag of flags.keys()) {
    if (VALUE_FLAGS[flag]?.includes(command) !== false) continue;
    const others = Object.keys(VALUE_FLAGS).filter((each) => VALUE_FLAGS[each]!.includes(command));
    throw new UserError(`--${flag} is not an option of "${command}".${hintFor(`--${flag}`, others)}`);
  }
  if (command === 'diff' && paths.length !== 2)
    throw new UserError(`"diff" needs two paths, the base and the head, but got ${paths.length}.`);
  if (command === 'accept' && paths.length !== 1 && paths.length !== 2)
    throw new UserError(`"accept" needs the report of a run, or the base and the head, but got ${paths.length} paths.`);
  if (paths.length === 0) throw new UserError(`"${command}" needs a file, folder or package. ${SEE_HELP}`);
  if (command === 'extract' && !flags.has('out')) throw new UserError('"extract" needs --out, the folder to write to.');
  if (flags.has('kernel') && flags.has('no-kernels'))
    throw new UserError('--kernel needs the kernels that --no-kernels leaves out. Give only one of them.');

  const last = (flag: string): string | undefined => flags.get(flag)?.at(-1);
  // An empty value wins over the flag's other values, so that it is refused. It is usually an unset variable.
  const list = (flag: string): string | undefined =>
    flags.get(flag)?.find((each) => each.trim() === '') ?? flags.get(flag)?.join('\n');
  return {
    command,
    paths,
    settings: {
      ...Object.fromEntries(SETTING_FLAGS.map(({ name, key }) => [name, last(key)])),
      ...Object.fromEntries(OFF_SWITCHES.map(({ name, key }) => [name, flags.has(`no-${key}`) ? false : undefined])),
      config: last('config'),
      targets: list('targets'),
      exclude: flags.get('exclude'),
    },
    format: parseChoice(last('format') ?? 'text', FORMATS, '--format'),
    jobs: parseJobs(last('jobs')),
    base: last('base'),
    output: last('output'),
    out: last('out'),
    target: list('target'),
    kernel: parsePattern(last('kernel')),
    reason: last('reason')?.trim(),
  };
}

/** Splits the arguments into flags and words. parseArgs is not strict here, because its errors suggest no correction. */
function tokenise(args: string[]): { flags: Map<string, string[]>; words: string[] } {
  const options = {
    ...Object.fromEntries(Object.keys(VALUE_FLAGS).map((flag) => [flag, { type: 'string' as const }])),
    help: { type: 'boolean' as const, short: 'h' },
    version: { type: 'boolean' as const, short: 'v' },
  };
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const flags = new Map<string, string[]>();
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    if (Object.hasOwn(VALUE_FLAGS, name)) {
      const isMissing = value === undefined || (!inlineValue && value.startsWith('--'));
      if (isMissing || (value === '' && !name.startsWith('target')))
        throw new UserError(`${rawName} needs a value. Is a variable unset?`);
    } else if (!SWITCHES.includes(name)) {
      throw new UserError(`Unknown option ${rawName}.${hintFor(rawName, [...Object.keys(VALUE_FLAGS), ...SWITCHES])}`);
    } else if (value !== undefined) {
      throw new UserError(`${rawName} takes no value.`);
    }
    flags.set(name, [...(flags.get(name) ?? []), value ?? '']);
  }
  return { flags, words: positionals };
}

function hintFor(typed: string, flags: string[]): string {
  const known = flags.map((flag) => `--${flag}`);
  return suggestion(typed, known) || ` ${SEE_HELP}`;
}

function parseJobs(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text.trim()) && Number(text) >= 1) return Math.min(Number(text), MAX_JOBS);
  throw new UserError(`--jobs must be a whole number from 1 up, not "${text}".`);
}

function parsePattern(text: string | undefined): RegExp | undefined {
  try {
    return text === undefined ? undefined : new RegExp(text);
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1)!.toLowerCase();
    throw new UserError(
      `--kernel "${text}" is not a regular expression: ${cause}. To match one of ( ) [ ] * + ?, put a backslash before it.`,
    );
  }
}
