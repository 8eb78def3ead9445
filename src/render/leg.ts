import type { Outcome } from '../judge/outcome.js';
import type { Growth } from '../settings/settings.js';

/** The result of one check, with facts about its run that the report lacks. A matrix has one for each job. */
export interface Leg extends Outcome {
  /** The leg's `name` input. Absent if it is the default. */
  name?: string;
  /** What the report was compared with: a commit and its branch, or a file. */
  base?: { commit?: string; ref?: string; file?: string };
  /** A warning for the headline, such as `no baseline`. It turns a ✅ verdict into ⚠️. */
  caveat?: string;
  /** Why the Action fails the leg, apart from its findings. */
  failure?: string;
  /** Notes for the reader, such as why there is no baseline. They are plain text, with names in backticks. */
  notes?: string[];
  /** Where the size map is stored. It is written as a link, so it must not come from an untrusted report. */
  mapUrl?: string;
  /** The chart of the size history. It is not escaped, so it must hold no text from an untrusted report. */
  chart?: { title: string; markdown: string };
}

export interface CommentOptions {
  /** The commit that was checked. */
  commit?: string;
  /** The heading of the head's column in tables of sizes. The default is `PR`. */
  headColumn?: string;
  /** Legs, or their jobs, that have no current report. */
  absentLegs?: string[];
  /** Whether further legs may be missing, because the run's jobs could not be listed. */
  mayLackLegs?: boolean;
  /** Notes for the reader about the whole run. They are plain text, with names in backticks. */
  notes?: string[];
  /** The smallest change in size for which `comment: changes` posts a comment. */
  threshold?: Growth;
  /** The address of fatcheck's `docs` folder. With it, each finding links to its rule. */
  docsUrl?: string;
}
