import { causesOf } from '../../changes/causes/causes.js';
import type { SizeChange } from '../../changes/causes/size-change.js';
import { pairMembers } from '../../changes/members.js';
import type { Diff } from '../../compare/types.js';
import { distinct } from '../../util/collections.js';
import { PARTS } from './labels.js';
import type { Link } from './page-data.js';

/** Links each cause to the component, target and family that all its changes share. `paths` are the map's components. */
export function causeLinksOf(diff: Diff, paths: string[]): Link[] {
  return causesOf(diff, pairMembers(diff)).map(({ entries = [] }) => {
    const shared = <T>(valueOf: (entry: SizeChange) => T): T | undefined => {
      const values = distinct(entries.map(valueOf));
      return values.length === 1 ? values[0] : undefined;
    };
    return {
      component: shared(({ path }) => (path === undefined ? paths.length : paths.indexOf(path))),
      target: shared(({ target }) => target),
      family: shared(({ kind, name }) => (kind === 'family' ? name : (PARTS as Record<string, string>)[kind])),
    };
  });
}
