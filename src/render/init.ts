// What `fatcheck init` prints and writes.
import { type Component, mustServeList } from '../analysis/component.js';
import type { Outcome } from '../judge/outcome.js';
import type { Report } from '../report/report.js';
import { editConfig } from '../settings/edit-config.js';
import { DEFAULTS } from '../settings/schema.js';
import type { Settings } from '../settings/settings.js';
import { productOf } from '../targets/products.js';
import { PLATFORMS } from '../targets/releases.js';
import { distinct, sum } from '../util/collections.js';
import { withVersionsStarred } from '../util/lasting-glob.js';
import { formatCount, plural } from '../util/words.js';
import { logText } from './escape.js';
import { storiesOf } from './stories.js';
import { paragraphs, PLAIN, renderTable } from './text-table.js';
import { renderFirstFindings } from './text.js';

export function renderRefusal(outcome: Outcome): string {
  const errors = storiesOf(outcome).filter(({ status }) => status === 'failing');
  const why =
    errors.length === 0
      ? 'none of its GPU code has kernels that a list of targets could ask for'
      : errors.every(({ rule }) => rule === 'no-device-code')
        ? 'the build has no GPU code'
        : 'the build has errors. Fix them, or leave those files out with --exclude';
  return paragraphs([...renderFirstFindings(errors), [`Nothing was written: ${why}.`]]);
}

/** Returns the text of a new config file with the settings of a report. */
export function configText({ settings: { targets, overrides, waivers, exclude }, needs = {} }: Report): string {
  const section = (comment: string, part: Partial<Settings>): string[] => {
    const text = editConfig('', 'the config', DEFAULTS, { ...DEFAULTS, ...part }).trim();
    return text ? [`# ${comment}`, text] : [];
  };
  const oldest = PLATFORMS.flatMap((platform) => (needs[platform] ? `# min-${platform}: '${needs[platform]}'` : []));
  return paragraphs([
    section('The GPUs that the build must have code for.', { targets }),
    section('These paths are for fewer GPUs. With `any-bundle`, one source file for each GPU is enough.', {
      overrides,
    }),
    section('These look like faults. Delete each waiver when its fault is fixed.', { waivers }),
    exclude.length > 0 ? ['exclude:', ...exclude.map((glob) => `  - ${yamlText(glob)}`)] : [],
    oldest.length > 0 ? ['# What the build needs today. Take the `#` away to fail when it needs more.', ...oldest] : [],
  ]);
}

export function renderWelcome(judged: Outcome, file: { paths: string[]; name: string; isDefault: boolean }): string {
  const { build, report } = judged;
  const components = build.components.filter(mustServeList);
  const rows = report.settings.targets!.map((gpu) => [gpu, productOf(gpu) ?? '', remarkOn(gpu, components)]);
  const { paths, name, isDefault } = file;
  // Versions in paths become `*`, as in `dist/foo-*.whl`, so that the workflow step works for later releases.
  const globs = distinct(paths.map(withVersionsStarred));
  const step = [
    '      - uses: OWNER/fatcheck@v1',
    '        with:',
    `          path: ${yamlText(globs.join('\n'))}`,
    ...(isDefault ? [] : [`          config: ${yamlText(name)}`]),
  ];
  const stories = storiesOf(judged).filter(({ severity }) => severity !== 'notice');
  return paragraphs([
    [
      'This build runs on',
      ...renderTable({ header: ['Target', 'GPUs', ''], wordColumns: 3, rows }, PLAIN)
        .slice(1)
        .map((line) => `  ${line}`),
    ],
    report.needsSummary ? [logText(report.needsSummary)] : [],
    ...renderFirstFindings(
      stories.map((story) =>
        story.severity === 'error'
          ? { ...story, waived: undefined, help: `${story.help} The config waives it until then.` }
          : story,
      ),
    ),
    [
      logText(`Wrote ${name}. The build passes it, and fails if it loses one of these GPUs.`),
      'Commit it, and add this step after the one that builds:',
    ],
    step.map(logText),
    [
      "For OWNER, put the owner of fatcheck's repository.",
      'The job needs the permissions `contents: read`, `actions: read` and `pull-requests: write`.',
    ],
  ]);
}

function remarkOn(gpu: string, components: Component[]): string {
  const judged = components.map((component) => component.coverage(gpu)).filter(({ total }) => total > 0);
  const serving = judged.filter(({ served }) => served > 0);
  const [served, total] = [sum(serving, (each) => each.served), sum(serving, (each) => each.total)];
  const through = distinct(serving.flatMap((each) => each.through ?? []));
  return [
    serving.length < judged.length && `${formatCount(serving.length)} of ${plural(judged.length, 'file')}`,
    served < total && `${formatCount(served)} of ${plural(total, 'unit')}`,
    ...through.map((each) => (each.includes(' ') ? each : `through ${each}`)),
  ]
    .filter(Boolean)
    .join(', ');
}

/** Returns text as a YAML value, in quotes if it needs them. A JSON string is valid YAML. */
function yamlText(text: string): string {
  return /^[\w./][\w./*+-]*$/.test(text) ? text : JSON.stringify(text);
}
