import { createHash } from 'node:crypto';
import { integer } from '../support/build/bytes.js';

/** A function that gives whole numbers below its argument, the same ones for the same `key`. */
export function randomOf(key) {
  let state = createHash('md5').update(key).digest().readUInt32LE() || 1;
  return (below) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % below;
  };
}

const EDGES = [7n, 8n, 15n, 16n, 31n, 32n, 53n, 63n, 64n].flatMap((bits) => [2n ** bits - 1n, 2n ** bits]);

/** Each takes a copy that it may change. */
const MUTATIONS = [
  function flipBit(bytes, at, random) {
    bytes[at] ^= 1 << random(8);
  },
  function setByte(bytes, at, random) {
    bytes[at] = random(256);
  },
  function setField(bytes, at, random) {
    const values = [
      0,
      1,
      bytes.length,
      bytes.length - at,
      random(bytes.length),
      EDGES[random(EDGES.length)],
      -random(64),
    ];
    integer(2 << random(3), values[random(values.length)], random(8) === 0).copy(bytes, at);
  },
  function nudgeField(bytes, at, random) {
    const old = Buffer.concat([bytes.subarray(at, at + 4)], 4).readUInt32LE();
    integer(4, old + (random(2) ? 1 : -1) * (1 + random(8)) * 8 ** random(4)).copy(bytes, at);
  },
  function setDigit(bytes, at, random) {
    bytes.write('0179f -/'[random(8)], at);
  },
  function wipe(bytes, at, random) {
    bytes.fill(random(4) ? 0 : 0xff, at, Math.min(bytes.length, at + 2 ** random(13)));
  },
  function copyWithin(bytes, at, random) {
    const from = placeIn(bytes, random);
    bytes.copy(bytes, at, from, from + 2 ** random(8));
  },
  function resize(bytes, at, random) {
    const rest = random(2) ? bytes.length : Math.max(0, at + random(129) - 64);
    return Buffer.concat([bytes.subarray(0, at || 1), bytes.subarray(rest)]);
  },
];

export function mutate(original, random) {
  let bytes = Buffer.from(original);
  const steps = [];
  for (let left = random(4) ? 1 : 2 + random(3); left > 0 && bytes.length > 0; left--) {
    const [mutation, at] = [MUTATIONS[random(MUTATIONS.length)], placeIn(bytes, random)];
    bytes = mutation(bytes, at, random) ?? bytes;
    steps.push(`${mutation.name} at ${at}`);
  }
  return { bytes, steps };
}

/** Headers and tables lie at the ends of a file and after padding, and fields are mostly aligned. */
function placeIn(bytes, random) {
  const near = Math.min(bytes.length, 2 ** (5 + random(7)));
  let at = [random(near), bytes.length - 1 - random(near), random(bytes.length)][random(3)];
  if (random(2)) {
    while (at < bytes.length - 1 && bytes[at] === 0) at++;
    at = Math.min(bytes.length - 1, at + random(2) * random(64));
  }
  return random(2) ? at - (at % 4) : at;
}
