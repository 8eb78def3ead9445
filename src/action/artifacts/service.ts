import client from '@actions/artifact';
import { group } from '@actions/core';
import { context } from '@actions/github';
import { retrying } from '../api.js';
import type { Step } from '../step.js';
import { type OwnName, parseName } from './names.js';

export interface Artifact {
  id: number;
  name: string;
  size: number;
  /** Milliseconds. Ids do not rise with time, so only this tells which is newer. */
  created: number;
  digest?: string;
  expired?: boolean;
  /** It belongs to another run, and so is fetched with `github-token`. */
  foreign?: boolean;
}

export type OwnArtifact = Artifact & OwnName;

const MAX_PAGES = 10;

/** The artifact client's own test. It throws on any other host, after a warning that advises trying again. */
export function hasArtifactService(): boolean {
  return /^github\.com$|\.ghe\.com$|\.localhost$/.test(new URL(context.serverUrl).hostname);
}

/** Newest first. This needs no permission. */
export async function listCurrentArtifacts(): Promise<Artifact[]> {
  const { artifacts } = await client.listArtifacts();
  return newestFirst(artifacts.map((artifact) => ({ ...artifact, created: artifact.createdAt?.getTime() ?? 0 })));
}

/** Newest first. The artifact client can list another run too, but does not say what has expired. */
export async function listRunArtifacts({ api }: Step, runId: number): Promise<Artifact[]> {
  const artifacts: Artifact[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = { ...context.repo, run_id: runId, per_page: 100, page };
    const { data } = await api.rest.actions.listWorkflowRunArtifacts(query);
    for (const { id, name, size_in_bytes: size, created_at: createdAt, digest, expired } of data.artifacts) {
      const created = createdAt ? Date.parse(createdAt) : 0;
      artifacts.push({ id, name, size, created, digest: digest ?? undefined, expired, foreign: true });
    }
    if (100 * page >= data.total_count) break;
  }
  return newestFirst(artifacts);
}

export function newestFirst<T extends Artifact>(artifacts: T[]): T[] {
  return artifacts.toSorted((a, b) => b.created - a.created);
}

export function ownArtifacts(artifacts: Artifact[]): OwnArtifact[] {
  return artifacts.flatMap((artifact) => {
    const name = parseName(artifact.name);
    return name ? [{ ...artifact, ...name }] : [];
  });
}

/** Resolves to false when the bytes do not match the digest that GitHub recorded. */
export async function download(step: Step, artifact: Artifact, folder: string, unzip: boolean): Promise<boolean> {
  const { owner: repositoryOwner, repo: repositoryName } = context.repo;
  const findBy = { token: step.inputs.token, workflowRunId: step.run.id, repositoryOwner, repositoryName };
  const options = { path: folder, expectedHash: artifact.digest, skipDecompress: !unzip };
  const { digestMismatch } = await group(`Download artifact ${artifact.id}`, () =>
    retrying(() => client.downloadArtifact(artifact.id, artifact.foreign ? { ...options, findBy } : options)),
  );
  return !digestMismatch;
}

export function artifactUrl(runId: number, artifactId: number): string {
  const { owner, repo } = context.repo;
  return `${context.serverUrl}/${owner}/${repo}/actions/runs/${runId}/artifacts/${artifactId}`;
}
