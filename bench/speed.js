// fatcheck with default options beside a peer that verifies no hash and lists no kernels.
import { deb, huge, library, payload, ROCSPARSE, twin } from './debian.js';
import { against, describe, measure } from './measure.js';
import { fatcheck } from './tools.js';

const readobj = (input) => ['llvm-readobj-22', '--offloading', input];
const xz = () => ['xz', '-T1', '-t', payload(ROCSPARSE)];
const rocsparse = () => library(ROCSPARSE);

export const speed = {
  columns: ['Input', 'fatcheck: wall, CPU, peak', 'Peer', 'Peer: wall, CPU, peak', 'Wall against peer', 'Peak memory'],
  cases: {
    rocsparse: race({ input: rocsparse, peer: readobj, times: 7, megabytes: 350 }),
    'no-kernels': race({ input: rocsparse, flags: ['--no-kernels'], peer: readobj, times: 1.5, megabytes: 150 }),
    twin: race({ input: twin, peer: readobj, times: 1.6, megabytes: 500 }),
    huge: race({ input: huge, peer: readobj, times: 1.6, megabytes: 400 }),
    deb: race({ input: () => deb(ROCSPARSE), peer: xz, times: 1.25, megabytes: 600 }),
    'deb-no-xz': race({
      input: () => deb(ROCSPARSE),
      prefix: ['env', 'PATH=/nonexistent'],
      peer: xz,
      times: 1.25,
      megabytes: 600,
    }),
  },
};

function race({ input, prefix = [], flags = [], peer, times, megabytes }) {
  return (name, runs) => {
    const commands = [[...prefix, ...fatcheck('scan', input(), ...flags)], peer(input())];
    const [ours, theirs] = measure(commands, runs);
    const verdicts = [against(ours.wall / theirs.wall, times, '×'), against(ours.peak, megabytes, ' MB')];
    return [[name, describe(ours), commands[1][0], describe(theirs), ...verdicts]];
  };
}
