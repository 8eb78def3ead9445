import { type Report } from './report.js';
/** Reads a stored report, and refuses one that is damaged or from a later format. `name` is for the error. */
export declare function parseReport(json: string, name?: string): Report;
export declare function explainSyntaxError(error: unknown, name: string): unknown;
/** Returns the report in `data`, whose list of files it reuses. The schema copies a file, so they go one at a time. */
export declare function validateReport(data: unknown, name: string): Report;
