import type { Invocation } from '../arguments.js';
import { diff, scan } from './check.js';
import { explain } from './explain.js';
import { extract } from './extract.js';

/** Each gives whether it passed. */
export const commands: Record<Invocation['command'], (invocation: Invocation) => Promise<boolean>> = {
  scan,
  diff,
  explain,
  extract,
};
