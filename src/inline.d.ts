/** Strings that esbuild.config.js makes at build time: WebAssembly as base64, the page's script and style, the version. */
declare module 'inline:*' {
  const text: string;
  export default text;
}
