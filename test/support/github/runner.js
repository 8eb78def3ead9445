// Does what a runner does for one step: sets up the environment, starts the built Action and reads what it left.
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { root } from '../dist.js';
import { writeTree } from '../tree.js';
import { ArtifactService } from './artifact-service.js';
import { execute } from './processes.js';
import { BOT, REPOSITORY } from './repository.js';

export const manifest = parse(readFileSync(join(root, 'action.yml'), 'utf8'));
export const PERMISSIONS = ['actions: read', 'contents: read', 'pull-requests: write'];
export const STEP_NAME = 'Run OWNER/fatcheck@v1';
/** Only ever part of a link. The artifact client takes any other loopback name for GitHub Enterprise Server. */
export const SERVER_URL = 'http://github.localhost';

/** `files` maps paths in the workspace to their contents. `prepare` can add to it. The job's folders are made in `scratch`. */
export async function runStep(github, run, scratch, options) {
  const { inputs, files = {}, login = BOT, permissions = PERMISSIONS, env, main, stepName = STEP_NAME } = options;
  const job = mkdtempSync(join(scratch, 'job-'));
  const [workspace, temp] = [join(job, 'workspace'), join(job, 'temp')];
  for (const folder of [workspace, temp]) mkdirSync(folder);
  writeTree(workspace, files);

  const repository = { ...REPOSITORY, default_branch: 'main' };
  const fromFork = run.event === 'pull_request' && run.headRepository !== REPOSITORY;
  const token = github.issueToken(
    login,
    fromFork ? permissions.map((held) => held.replace('write', 'read')) : permissions,
  );
  options.prepare?.(workspace);
  const { jobName = inputs.mode === 'report' ? 'report' : `build (${inputs.name ?? 'default'})` } = options;
  const steps = inputs.mode === 'report' ? {} : { 'Run ./build.sh': 'success' };
  const record = github.startJob(run, jobName, { 'Set up job': 'success', ...steps, [stepName]: null });
  const contexts = { 'github.token': token, 'github.workspace': workspace, 'job.check_run_id': record.id };
  const { code, log, secondsSkipped } = await execute(github, {
    main,
    cwd: workspace,
    env: {
      ...inputVariables(inputs, contexts),
      ACTIONS_RESULTS_URL: github.url,
      ACTIONS_RUNTIME_TOKEN: ArtifactService.runtimeToken(run),
      GITHUB_ACTION_REF: 'v1',
      GITHUB_ACTION_REPOSITORY: 'tools/fatcheck',
      GITHUB_API_URL: github.url,
      GITHUB_EVENT_NAME: run.event,
      GITHUB_EVENT_PATH: write(join(job, 'event.json'), JSON.stringify({ ...run.payload, repository })),
      GITHUB_OUTPUT: write(join(job, 'output'), ''),
      GITHUB_REF: run.ref,
      GITHUB_REPOSITORY: REPOSITORY.full_name,
      GITHUB_RUN_ATTEMPT: String(run.attempt),
      GITHUB_RUN_ID: String(run.id),
      GITHUB_RUN_NUMBER: String(run.number),
      GITHUB_SERVER_URL: SERVER_URL,
      GITHUB_SHA: run.sha,
      GITHUB_STEP_SUMMARY: write(join(job, 'summary'), ''),
      GITHUB_WORKFLOW_REF: `${REPOSITORY.full_name}/.github/workflows/${run.workflow}@${run.ref}`,
      GITHUB_WORKSPACE: workspace,
      RUNNER_TEMP: temp,
      ...env,
    },
  });

  github.endJob(record, code === 0 ? 'success' : 'failure');
  const commands = commandsIn(log);
  const messages = (name) => commands.filter((command) => command.name === name).map(({ message }) => message);
  return {
    code,
    log,
    secondsSkipped,
    commands,
    errors: messages('error'),
    warnings: messages('warning'),
    notices: messages('notice'),
    outputs: outputsIn(readFileSync(join(job, 'output'), 'utf8')),
    summary: readFileSync(join(job, 'summary'), 'utf8'),
    workspace,
    temp,
  };
}

function inputVariables(inputs, contexts) {
  const unknown = Object.keys(inputs).filter((name) => !(name in manifest.inputs));
  if (unknown.length > 0) throw new Error(`action.yml has no input ${unknown.join(', ')}.`);
  return Object.fromEntries(
    Object.entries(manifest.inputs).map(([name, input]) => [
      `INPUT_${name.toUpperCase()}`,
      String(inputs[name] ?? input.default ?? '').replace(/\$\{\{ (\S+) \}\}/g, (_, path) => contexts[path]),
    ]),
  );
}

/** The runner obeys `::name::` at the start of a line, and `##[name]` anywhere in one. */
function commandsIn(log) {
  return log.split(/\r\n|\r|\n/).flatMap((line) => {
    const [, name, message] = /^\s*::([\w-]+)(?: .*?)?::(.*)$/.exec(line) ?? /##\[([\w-]+).*?\](.*)$/.exec(line) ?? [];
    return name ? [{ name, message: message.replaceAll('%0A', '\n').replaceAll('%25', '%') }] : [];
  });
}

function outputsIn(text) {
  return Object.fromEntries(
    [...text.matchAll(/^(.+?)<<(.+)\r?\n([^]*?)\r?\n\2$/gm)].map(([, name, , value]) => [name, value]),
  );
}

function write(path, contents) {
  writeFileSync(path, contents);
  return path;
}
