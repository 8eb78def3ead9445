/** Options for `run` that execute a module in the CLI's process before it starts. */
export function preload(code) {
  return { command: [process.execPath, '--import', `data:text/javascript,${encodeURIComponent(code)}`] };
}
