import type { SizeLabel } from '../analysis/size-rows.js';

/** The display name of each category of bytes, such as debug info, in `fatcheck explain` and in the size map. */
export const BYTE_KINDS: Record<SizeLabel, string> = {
  kernels: "Kernels' own code",
  shared: 'Shared functions and data',
  debug: 'GPU debug info',
  metadata: 'Kernel metadata',
  symbols: 'GPU symbols',
  other: 'Padding and the rest',
  padding: 'Bundle headers and padding',
  index: 'Tensile indexes',
  packed: 'Kernel packs and databases',
  leftover: 'Left by the device link',
  host: 'Host code and data',
  'host-debug': 'Host debug info',
  member: 'Files without GPU code',
};
