export type { Finding } from './report/finding.js';
export type { Inventory } from './inventory/inventory.js';
export { parseReport } from './report/validate.js';
export type { Report } from './report/report.js';
export type { Settings } from './settings/settings.js';
export { check } from './check.js';
export { extract } from './scan/extract.js';
export { inspect } from './scan/inspect.js';
