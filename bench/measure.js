import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './cache.js';
import { run } from './tools.js';

/**
 * The median wall seconds, CPU seconds and peak MB of each command.
 * The commands take turns, so that a busy spell on the machine slows them alike.
 */
export function measure(commands, runs, { isWarm = false, cleanUp } = {}) {
  const round = () => {
    try {
      return commands.map(measureOnce);
    } finally {
      cleanUp?.();
    }
  };
  // A first round fills the page cache and is not counted.
  if (!isWarm) round();
  const rounds = Array.from({ length: runs }, round);
  return commands.map((_, index) => {
    const medianOf = (key) => median(rounds.map((usages) => usages[index][key]));
    return { wall: medianOf('wall'), cpu: medianOf('cpu'), peak: medianOf('peak') };
  });
}

function measureOnce(command) {
  const usage = join(cacheFolder, 'usage.txt');
  const start = performance.now();
  run(['time', '--format=%U %S %M', `--output=${usage}`, ...command], { stdio: ['ignore', 'ignore', 'pipe'] });
  const wall = (performance.now() - start) / 1000;
  const [user, system, kibibytes] = readFileSync(usage, 'utf8').split(' ').map(Number);
  return { wall, cpu: user + system, peak: (kibibytes * 1024) / 1e6 };
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** `1.20 s, 2.10 s, 180 MB` */
export function describe({ wall, cpu, peak }) {
  return `${wall.toFixed(2)} s, ${cpu.toFixed(2)} s, ${Math.round(peak)} MB`;
}

/** `0.80×, 0.95×` for wall time and peak memory, or nothing if the other build was not measured. */
export function compared(ours, other) {
  return other ? `${ratio(ours.wall, other.wall)}, ${ratio(ours.peak, other.peak)}` : '';
}

export function ratio(value, other) {
  return `${(value / other).toFixed(2)}×`;
}
