import client from '@actions/artifact';
import { context } from '@actions/github';
import { retrying } from '../api.js';
import { Service } from '../deadline.js';
import type { Step } from '../run.js';
import { type OwnName, parseName } from './names.js';

export interface Artifact {
  id: number;
  name: string;
  size: number;
  /** The time of upload in milliseconds. Only this tells which artifact is newer, since ids do not rise with time. */
  created: number;
  digest?: string;
  /** Whether the artifact was listed by the REST API. If so, it is downloaded through that API too. */
  isFromRest?: boolean;
}

export type OwnArtifact = Artifact & OwnName;

const listing = new Service('The list of artifacts', 40, 2);

/** Whether this host stores artifacts. @actions/artifact makes the same test before it throws. */
export function hasArtifactService(): boolean {
  return /^github\.com$|\.ghe\.com$|\.localhost$/.test(new URL(context.serverUrl).hostname);
}

/** Lists this run's artifacts, newest first. If the artifact service fails, it asks the REST API, with the token. */
export async function listCurrentArtifacts(step: Step): Promise<Artifact[]> {
  try {
    const { artifacts } = await retrying(() => listing.ask(() => client.listArtifacts()));
    return newestFirst(artifacts.map((artifact) => ({ ...artifact, created: artifact.createdAt?.getTime() ?? 0 })));
  } catch (error) {
    return listRunArtifacts(step, context.runId).catch(() => Promise.reject(error));
  }
}

/** Lists any run's artifacts, newest first. */
export async function listRunArtifacts({ api }: Step, runId: number): Promise<Artifact[]> {
  const artifacts: Artifact[] = [];
  for (let page = 1; ; page++) {
    const query = { ...context.repo, run_id: runId, per_page: 100, page };
    const { data } = await api.rest.actions.listWorkflowRunArtifacts(query);
    for (const { id, name, size_in_bytes: size, created_at: createdAt, digest, expired } of data.artifacts) {
      const created = createdAt ? Date.parse(createdAt) : 0;
      if (!expired) artifacts.push({ id, name, size, created, digest: digest ?? undefined, isFromRest: true });
    }
    if (100 * page >= data.total_count) return newestFirst(artifacts);
  }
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
