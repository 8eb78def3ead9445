import type { Report } from './report.js';
/** Reads a stored report, and refuses one that is damaged or from a later format. `name` is for the error. */
export declare function parseReport(json: string, name?: string): Report;
