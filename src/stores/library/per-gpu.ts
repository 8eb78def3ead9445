// Plugins and extension modules that are built once for each GPU, and chosen by name at run time.
import type { Layout } from '../../analysis/layout.js';
import type { Claim } from '../../analysis/store.js';
import { isFor } from '../../targets/serves.js';
import { tagOf, targetsOfTag, withoutTags, withTagsStarred } from '../../targets/tags.js';
import { distinct, groupBy, memoised } from '../../util/collections.js';

/** Makes one component of the libraries whose paths differ only by a target. */
export function joinPerGpu(claims: Claim[], layout: Layout): Claim[] {
  const sets = groupBy(claims, (claim) => {
    if (tagOf(claim.path) === undefined) return claim;
    const { root, folders, name } = layout.placeOf(claim.path);
    // auditwheel gives each library a hash of its own.
    return `${root}${withoutTags([...folders, name.replace(/-[\da-f]{8}(?=\.so)/, '')].join('/'))}`;
  });
  return [...sets.values()].map((members) => (members.length === 1 ? members[0]! : join(members)));
}

function join(members: Claim[]): Claim {
  const named = new Map(members.map((member) => [member, targetsOfTag(tagOf(member.path)!)]));
  /** Returns the libraries that must have code for a GPU: those named after it, or else those that have some, or else all. */
  const responsibleFor = memoised((target: string): Claim[] => {
    const gpu = target.replace(/-real$/, '');
    const choices = [
      members.filter((member) => named.get(member)!.includes(gpu)),
      members.filter((member) => named.get(member)!.some((tag) => isFor(tag, gpu) && !tag.includes(':'))),
      members.filter(({ units }) => units.some((unit) => unit.serves(target))),
    ];
    return choices.find((choice) => choice.length > 0) ?? members;
  });
  const { path, traits } = members[0]!;
  return {
    path: withTagsStarred(path),
    traits: {
      ...traits,
      howToBuild: (gpus, isPartial) =>
        isPartial
          ? traits.howToBuild(gpus, true)
          : `There is one such file for each GPU: build and install the one for ${gpus.brief}`,
    },
    members,
    places: members.map((member) => member.path),
    files: members.flatMap(({ files }) => files),
    units: members.flatMap((member) =>
      member.units.map((unit) => ({
        ...unit,
        member: member.own,
        needs: (target: string) => unit.needs(target) && responsibleFor(target).includes(member),
      })),
    ),
    pieces: members.flatMap((member) => {
      // A library that is named `generic` counts for the targets that it holds.
      const targets =
        named.get(member)!.length > 0 ? named.get(member)! : distinct(member.units.flatMap((unit) => unit.targets));
      return targets.map((target) => ({ role: '', target, file: member.own! }));
    }),
  };
}
