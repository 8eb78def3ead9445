import { RENDERERS } from '../render/registry.js';
import { FLAGS } from '../settings/schema.js';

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
