import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test as plainTest } from 'vitest';
import { fromBufferPromise } from 'yauzl';
import { zip } from '../support/build/index.js';
import { fixture } from '../support/fixtures.js';
import { digestOf } from '../support/github/repository.js';
import { runStep } from '../support/github/runner.js';
import { GitHub } from '../support/github/server.js';

export const DEFAULT_MAP = { 'size-map': undefined };

const storedBy = new Map();

/** The stand-in, with the Action's steps as its methods. */
class Scene extends GitHub {
  scratch = mkdtempSync(join(tmpdir(), 'fatcheck-action-'));

  /** Runs the Action on a workspace whose `lib/libdemo.so` is the fixture `libs/<build>.so`. */
  scan(run, build, inputs = {}, options = {}) {
    const files = { 'lib/libdemo.so': fixture(`libs/${build}.so`), ...options.files };
    return this.step(run, { path: 'lib', ...inputs }, { ...options, files });
  }

  report(run, inputs = {}, options = {}) {
    return this.step(run, { mode: 'report', ...inputs }, options);
  }

  /** The size map takes a quarter of a step's time, so it is stored only if a test passes `DEFAULT_MAP` or a `size-map`. */
  step(run, inputs, options = {}) {
    return runStep(this, run, this.scratch, { ...options, inputs: { 'size-map': 'none', ...inputs } });
  }

  /** Gives a run the report, and any marker, that the Action stores for a build. To save time, each is made once in a test file. */
  async seed(run, build = 'packed', name = 'default') {
    const key = `${build} ${name}`;
    if (!storedBy.has(key)) storedBy.set(key, storeOnce(build, name));
    const stored = await storedBy.get(key);
    const marker = markerOf(run, stored.name);
    if (marker) this.addArtifact(run, marker, zip({}));
    return this.addArtifact(run, stored.name, stored.bytes);
  }

  /** Gives a run what a release stored: for a `push` of `packed`, or for a `pull` that makes it `uneven`. */
  seedFromRelease(run, event = 'push', release = '1.0.0') {
    const files = readdirSync(new URL(`stored/${release}`, import.meta.url)).filter((file) => file.startsWith(event));
    const nameOf = (file) => file.split('.')[1].replace(/-1$/, `-${run.attempt}`);
    return files.map((file) => this.addArtifact(run, nameOf(file), storedByRelease(file, release))).at(-1);
  }

  /** Pushes a commit whose report is stored, and returns its run. */
  async stored(build = 'packed', push = {}) {
    const run = this.push(push);
    await this.seed(run, build);
    return run;
  }

  get restCalls() {
    return this.calls.filter((call) => call.includes('/')).length;
  }

  /** The text of the only comment that there is. */
  get comment() {
    expect(this.comments).toHaveLength(1);
    return this.comments[0].body;
  }
}

/** Later releases must find this name, so it is spelt out here. */
function markerOf({ event, ref, workflow, payload }, reportName) {
  const trigger = { push: 'push', merge_group: 'push', schedule: 'occasional', workflow_dispatch: 'occasional' }[event];
  const [, branch] = /^refs\/heads\/(.+)/.exec(payload.merge_group?.base_ref ?? ref) ?? [];
  if (!trigger || !branch) return undefined;
  const hash = createHash('sha256').update(`${workflow}\n${branch}\n${trigger}`).digest('hex').slice(0, 10);
  return reportName.replace('-report-', '-baseline-').replace(/\d+$/, hash);
}

export function storedByRelease(name, release) {
  return readFileSync(new URL(`stored/${release}/${name}`, import.meta.url));
}

async function storeOnce(build, name) {
  let stored;
  await withScene(async (scene) => {
    const push = scene.push();
    await scene.scan(push, build, { name, 'job-id': '' });
    [stored] = scene.reportsOf(push);
  });
  return stored;
}

async function withScene(use) {
  const scene = await new Scene().listen();
  try {
    await use(scene);
  } finally {
    scene.close();
    rmSync(scene.scratch, { recursive: true });
  }
  expect(scene.faults).toEqual([]);
}

/** Every test also fails if a REST request or reply departs from GitHub's OpenAPI description, or pins a version of it. */
export const test = plainTest.extend({
  // oxlint-disable-next-line no-empty-pattern -- vitest reads what a fixture depends on from this pattern
  github: ({}, use) => withScene(use),
}).concurrent;

export function short(run) {
  return (run.sha ?? run).slice(0, 7);
}

/** The words with which a comment or a summary names its baseline. */
export function against(run) {
  return `against \`${short(run)}\``;
}

/** A comment's first visible line. */
export function verdict(comment) {
  return comment.split('\n').find((line) => line !== '' && !line.startsWith('<!--'));
}

export function reportOf(step) {
  return JSON.parse(readFileSync(step.outputs['report-path'], 'utf8'));
}

export function rulesOf(step) {
  return reportOf(step).findings.map(({ rule }) => rule);
}

export async function filesOf(artifact) {
  const archive = await fromBufferPromise(artifact.bytes);
  const files = {};
  for await (const entry of archive.eachEntry())
    files[entry.fileName] = await text(await archive.openReadStreamPromise(entry));
  return files;
}

/** Gives an artifact other contents, with a digest that matches them. */
export function refill(artifact, bytes) {
  Object.assign(artifact, { bytes, digest: digestOf(bytes) });
}

/** Stores copies of a leg's report in its run under other names. `edit` changes the report's text for a name. */
export async function copyLeg(github, artifact, names, edit = (report) => report) {
  const files = await filesOf(artifact);
  for (const name of names) {
    const hash = createHash('sha256').update(name).digest('hex').slice(0, 10);
    const leg = JSON.stringify({ ...JSON.parse(files['leg.json']), name });
    const bytes = zip({ 'leg.json': leg, 'report.json': edit(files['report.json'], name) });
    github.addArtifact(artifact.run, `fatcheck-report-${name}-${hash}-1`, bytes);
  }
}

export async function editJson(artifact, name, edit) {
  const files = await filesOf(artifact);
  refill(artifact, zip({ ...files, [name]: JSON.stringify(edit(JSON.parse(files[name]))) }));
}
