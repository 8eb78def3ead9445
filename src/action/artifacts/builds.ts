import { join } from 'node:path';
import picomatch from 'picomatch';
import { distinct } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { listOf, quote } from '../../util/words.js';
import { failWith } from '../api.js';
import type { Step } from '../run.js';
import { download } from './download.js';
import { isMarker, parseName } from './names.js';
import { type Artifact, hasArtifactService, listCurrentArtifacts } from './service.js';

/** Unpacks the artifacts that the `artifact` input names, each into a folder of its own. */
export async function downloadBuilds(step: Step, folder: string): Promise<{ path: string; name: string }[]> {
  if (step.inputs.artifacts.length === 0) return [];
  if (!hasArtifactService()) {
    throw new UserError(
      '`artifact` does not work on GitHub Enterprise Server. Download it in an earlier step, and set `path`.',
    );
  }
  const available = await listCurrentArtifacts(step).catch(
    failWith("This run's artifacts could not be listed.", 'actions: read'),
  );
  const builds = [];
  for (const artifact of choose(step.inputs.artifacts, available)) {
    const path = join(folder, String(artifact.id));
    await download(step, artifact, path, true);
    builds.push({ path, name: `${artifact.name}!` });
  }
  return builds;
}

/** Returns the artifacts that the `artifact` input selects. `!` lines exclude, from all if there is no other line. */
function choose(lines: string[], newestFirst: Artifact[]): Artifact[] {
  const builds = new Map<string, Artifact>();
  for (const artifact of newestFirst) {
    // Only the newest artifact of each name is kept, because a re-run can leave two.
    if (!builds.has(artifact.name) && !parseName(artifact.name) && !isMarker(artifact.name))
      builds.set(artifact.name, artifact);
  }
  const names = [...builds.keys()].sort();
  const matching = (pattern: string): string[] =>
    builds.has(pattern) ? [pattern] : names.filter((name) => picomatch.isMatch(name, pattern, { dot: true }));
  const wanted = lines.filter((line) => !line.startsWith('!'));
  const leftOut = new Set(
    lines.flatMap((line) => (line.startsWith('!') ? matching(line.slice(1).trim() || line) : [])),
  );
  const chosen = (wanted.length > 0 ? wanted : ['*']).flatMap((pattern) => {
    const matches = matching(pattern);
    if (matches.length > 0) return matches;
    throw new UserError(
      `${quote(pattern)} in \`artifact\` matches nothing; this run has ${listOf(names.map(quote), 10) || 'no artifacts'}. ` +
        'Check the name, and that this job `needs` the one that uploads it.',
    );
  });
  const kept = distinct(chosen).filter((name) => !leftOut.has(name));
  if (kept.length === 0) throw new UserError('The `!` lines of `artifact` leave out all that it matches. Narrow them.');
  return kept.map((name) => builds.get(name)!);
}
