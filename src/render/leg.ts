import type { Outcome } from '../judge/outcome.js';
import type { Growth } from '../settings/settings.js';

/** A judged scan, with the facts about its run that the report lacks. A matrix has several. */
export interface Leg extends Outcome {
  /** Absent for a check with the default name. */
  name?: string;
  /** What the report was compared with: a commit and its branch, or a file. */
  base?: { commit?: string; ref?: string; file?: string };
  /** A phrase for the headline, such as `no baseline`, which keeps the verdict from being ✅. */
  caveat?: string;
  /** Why the Action fails the leg, apart from its findings. */
  failure?: string;
  /** Plain sentences with names in backticks: why there is no base, that an ancestor was used, what to do. */
  notes?: string[];
  /** Where the size map is stored. It is written as a link, so it must not come from an untrusted report. */
  mapUrl?: string;
  /** The size history, for a fold. Both are written as they are, so they must hold no text from an untrusted report. */
  chart?: { title: string; markdown: string };
}

export interface CommentOptions {
  /** The commit that was checked. */
  commit?: string;
  /** The heading of the column beside Base. Default: PR. */
  headColumn?: string;
  /** Legs, or their jobs, that have no current report. */
  absentLegs?: string[];
  /** Whether further legs may be missing, because the run's jobs could not be listed. */
  mayLackLegs?: boolean;
  /** Remarks on the whole run, as in `Leg.notes`. */
  notes?: string[];
  /** The least change of size that is news. */
  threshold?: Growth;
  /** The address of fatcheck's `docs` folder. With it, each finding links to its rule. */
  docsUrl?: string;
}
