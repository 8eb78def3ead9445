import type { Finding } from '../../report/finding.js';
import type { PartName } from '../../inventory/code.js';
import type { Change } from '../../report/report.js';
import type { Verdict } from '../verdict.js';

/** What the page's script is given, as JSON. Without a base, every `base` size is 0. */
export interface PageData {
  hasBase: boolean;
  verdict: Verdict;
  /** The files with device code, as shipped. Known only with a base. */
  shipped?: Change;
  findings: Finding[];
  notes: string[];
  targets: TargetData[];
  components: ComponentData[];
  labels: Label[];
}

export interface TargetData {
  name: string;
  product?: string;
  required: boolean;
}

export interface ComponentData {
  path: string;
  /** Why its row may look empty. */
  remark?: string;
  /** One for each of `targets`. */
  cells: Cell[];
}

/** One component's code for one target. */
export interface Cell {
  /** Absent where the target is not judged. */
  coverage?: Coverage;
  baseCoverage?: Coverage;
  /** The worst finding about this component and target. */
  severity?: 'error' | 'warning';
  /** Indexes into `labels`, with the unpacked bytes of each. */
  label: number[];
  base: number[];
  head: number[];
}

export interface Coverage {
  served: number;
  total: number;
}

/** A kernel, or one kind of the bytes that belong to no kernel. */
export interface Label {
  text: string;
  part: PartName;
  kernel?: true;
  template?: string;
}
