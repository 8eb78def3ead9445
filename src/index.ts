// The public API. Whatever is exported here is kept for good.
export type { Finding } from './model/finding.js';
export type { Inventory } from './model/inventory.js';
export { parseReport } from './model/parse-report.js';
export type { Report } from './model/report.js';
export type { Settings } from './model/settings.js';
export { check } from './rules/check.js';
export { extract } from './scan/extract.js';
export { inspect } from './scan/inspect.js';
