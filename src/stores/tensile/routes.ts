// Reads the routes of a master or shard. A route lists the shards and kernels that the tables name for one processor.
import type { TensileIndex, TensileRoute } from '../../inventory/store-files.js';

/** Returns the processor's own route, and the one that every GPU takes. */
export function routesFor({ routes = [] }: TensileIndex, processor: string): TensileRoute[] {
  return routes.filter((route) => route.processor === undefined || route.processor === processor);
}

/** Returns the kernels that an index names for a processor, or undefined if the scan did not list kernels. */
export function kernelsFor(index: TensileIndex, processor: string, kind: 'assembly' | 'source'): string[] | undefined {
  const numbers = new Set(routesFor(index, processor).flatMap((route) => route[kind]?.kernels ?? []));
  return index.kernelNames && [...numbers].map((number) => index.kernelNames![number]!);
}

/** Returns the processors that have tables of their own. */
export function processorsOf({ routes = [] }: TensileIndex): string[] {
  return routes.flatMap((route) => (route.processor === undefined || isEmpty(route) ? [] : route.processor));
}

export function isForOthers(index: TensileIndex, processor: string): boolean {
  return processorsOf(index).length > 0 && !index.routes!.some((route) => route.processor === processor);
}

export function isEmpty({ shards, assembly, source }: TensileRoute): boolean {
  return shards.length === 0 && !assembly && !source;
}
