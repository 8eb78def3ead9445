import type { PartName } from '../inventory/code.js';

/** The kinds of bytes in GPU code. */
export const PART_LABELS: Record<PartName, string> = {
  kernels: "Kernels' own code",
  shared: 'Shared functions and data',
  debug: 'Debug info',
  metadata: 'Metadata',
  symbols: 'Symbols',
  other: 'Padding and the rest',
};

/** The bytes that no GPU loads. */
export const HOST_LABELS = {
  leftover: 'Left by the device link',
  host: 'Host code and data',
  'host-debug': 'Host debug info',
  member: 'Files without GPU code',
};
