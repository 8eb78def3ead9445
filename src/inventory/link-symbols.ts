// The symbols by which a GPU compiler ties a host file to device code. None is left undefined in a sound build.

const KINDS = {
  stub: /__device_stub__/,
  'nvcc-link': /^__cudaRegisterLinkedBinary_/,
  'nvcc-object': /^__fatbinwrap_/,
  'hip-link': /^__hip_(fatbin|gpubin_handle)(_|$)/,
};

export type LinkSymbol = keyof typeof KINDS;

export function kindOfSymbol(name: string): LinkSymbol | undefined {
  return (Object.keys(KINDS) as LinkSymbol[]).find((kind) => KINDS[kind].test(name));
}
