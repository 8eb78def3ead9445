import client from '@actions/artifact';
import { context } from '@actions/github';
import { retrying } from '../api.js';
import { Service } from '../deadline.js';
import type { Step } from '../step.js';
import { type OwnName, parseName } from './names.js';

export interface Artifact {
  id: number;
  name: string;
  size: number;
  /** Milliseconds. Ids do not rise with time, so only this tells which is newer. */
  created: number;
  digest?: string;
  /** It belongs to another run, and so is fetched with `github-token`. */
  foreign?: boolean;
}

export type OwnArtifact = Artifact & OwnName;

/** The little that the list of all artifacts says of a run. */
interface Listed {
  id: number;
  commit: string;
  branch: string;
}

const MAX_PAGES = 10;

const listing = new Service('The list of artifacts', 40, 2);

/** The artifact client's own test. It throws on any other host, after a warning that advises trying again. */
export function hasArtifactService(): boolean {
  return /^github\.com$|\.ghe\.com$|\.localhost$/.test(new URL(context.serverUrl).hostname);
}

/** Newest first. This needs no permission, unless the artifact service fails and the REST API is asked instead. */
export async function listCurrentArtifacts(step: Step): Promise<Artifact[]> {
  try {
    const { artifacts } = await retrying(() => listing.ask(() => client.listArtifacts()));
    return newestFirst(artifacts.map((artifact) => ({ ...artifact, created: artifact.createdAt?.getTime() ?? 0 })));
  } catch (error) {
    return listRunArtifacts(step, context.runId).catch(() => Promise.reject(error));
  }
}

/** Newest first. */
export async function listRunArtifacts({ api }: Step, runId: number): Promise<Artifact[]> {
  const artifacts: Artifact[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = { ...context.repo, run_id: runId, per_page: 100, page };
    const { data } = await api.rest.actions.listWorkflowRunArtifacts(query);
    for (const { id, name, size_in_bytes: size, created_at: createdAt, digest, expired } of data.artifacts) {
      const created = createdAt ? Date.parse(createdAt) : 0;
      if (!expired) artifacts.push({ id, name, size, created, digest: digest ?? undefined, foreign: true });
    }
    if (100 * page >= data.total_count) break;
  }
  return newestFirst(artifacts);
}

/** The runs that stored an artifact of this name, in no promised order. A fork's run is stored in this repository too, and is left out. */
export async function listByName({ api }: Step, name: string, maxPages = MAX_PAGES): Promise<Listed[]> {
  const listed: Listed[] = [];
  for (let page = 1; page <= maxPages; page++) {
    const { data } = await api.rest.actions.listArtifactsForRepo({ ...context.repo, name, per_page: 100, page });
    for (const { workflow_run: run, expired } of data.artifacts) {
      if (!expired && run?.id && run.head_sha && run.head_repository_id === run.repository_id)
        listed.push({ id: run.id, commit: run.head_sha, branch: run.head_branch ?? '' });
    }
    if (100 * page >= data.total_count) break;
  }
  return listed;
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

export function artifactUrl(runId: number, artifactId: number): string {
  const { owner, repo } = context.repo;
  return `${context.serverUrl}/${owner}/${repo}/actions/runs/${runId}/artifacts/${artifactId}`;
}
