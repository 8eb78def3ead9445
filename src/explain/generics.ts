// Finds the images that one image for a generic target could replace.
import type { Unit } from '../analysis/unit.js';
import type { Image } from '../inventory/code.js';
import { GENERIC_MEMBERS } from '../targets/processors.js';
import { parseTarget } from '../targets/target.js';
import { groupBy, maxBy } from '../util/collections.js';
import { sizeOf } from './estimates.js';

export interface Merger {
  generic: string;
  /** The images that the generic one would stand for. */
  images: Image[];
  /** The images that are saved: all but one target's, since the generic code is taken to have that target's size. */
  spared: Image[];
}

/** gfx906 keeps code of its own, since a build that leaves it to gfx9-generic is a `runtime-hazard`. */
const GENERIC_OF = new Map(
  [...GENERIC_MEMBERS].flatMap(([generic, members]) =>
    [generic, ...members].filter((name) => name !== 'gfx906').map((name) => [name, generic]),
  ),
);

export function mergersIn({ bundles }: Unit): Merger[] {
  const candidates = bundles
    .flatMap(({ images }) => images)
    .flatMap((image) => {
      const target = parseTarget(image.target);
      if (target?.vendor !== 'amd' || !GENERIC_OF.has(target.processor)) return [];
      return { image, ...target, generic: GENERIC_OF.get(target.processor)! };
    });
  // Each xnack mode needs a generic image of its own.
  return [...groupBy(candidates, ({ generic, xnack }) => `${generic} ${xnack}`).values()].flatMap((group) => {
    const { generic } = group[0]!;
    const images = group.map(({ image }) => image);
    const byTarget = [...groupBy(images, ({ target }) => target).values()];
    const kept = byTarget.find(([image]) => image!.target.startsWith(generic)) ?? maxBy(byTarget, sizeOf);
    const spared = byTarget.filter((each) => each !== kept).flat();
    return spared.length > 0 ? { generic, images, spared } : [];
  });
}
