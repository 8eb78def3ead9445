import { renderJson } from '../report/json.js';
import { readable } from '../report/without-kernels.js';
import { renderJunit } from './junit.js';
import type { Leg } from './leg.js';
import { renderText } from './text.js';

/** A renderer returns its output in pieces, since a large report may not fit in one string. */
export type Renderer = (leg: Leg, options: { color: boolean }) => Iterable<string> | Promise<Iterable<string>>;

/** The renderers, by the names that `--format` takes. */
export const RENDERERS = {
  text: (leg, { color }) => [renderText(leg, color)],
  json: ({ report }) => renderJson(readable(report)),
  markdown: async (leg) => [(await import('./markdown/comment.js')).renderComment([leg])],
  html: async (leg) => [(await import('./html/page.js')).renderHtml(leg)],
  junit: renderJunit,
} satisfies Record<string, Renderer>;

export type OutputFormat = keyof typeof RENDERERS;
