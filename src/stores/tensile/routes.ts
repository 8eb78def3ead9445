// Where the tables of a master or shard lead for one processor.
import type { TensileIndex, TensileRoute } from '../../inventory/store-files.js';

/** Its own route, and the one that every GPU takes. */
export function routesFor({ routes = [] }: TensileIndex, processor: string): TensileRoute[] {
  return routes.filter((route) => route.processor === undefined || route.processor === processor);
}

/** Undefined where the scan did not list kernels. */
export function kernelsFor(index: TensileIndex, processor: string, kind: 'assembly' | 'source'): string[] | undefined {
  const numbers = new Set(routesFor(index, processor).flatMap((route) => route[kind]?.kernels ?? []));
  return index.kernelNames && [...numbers].map((number) => index.kernelNames![number]!);
}

/** The processors that have tables of their own. */
export function processorsOf({ routes = [] }: TensileIndex): string[] {
  return routes.flatMap((route) => (route.processor === undefined || isEmpty(route) ? [] : route.processor));
}

export function isForOthers(index: TensileIndex, processor: string): boolean {
  return processorsOf(index).length > 0 && !index.routes!.some((route) => route.processor === processor);
}

export function isEmpty({ shards, assembly, source }: TensileRoute): boolean {
  return shards.length === 0 && !assembly && !source;
}
