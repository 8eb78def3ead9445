import type { Api } from './api.js';
import type { Inputs } from './inputs.js';
import type { Run } from './run.js';

/** What every part of the Action works with. */
export interface Step {
  inputs: Inputs;
  /** The run whose build is checked. On `workflow_run` that is the triggering run. */
  run: Run;
  api: Api;
}
