import { assess } from './assess.js';
import type { Inventory } from './inventory/inventory.js';
import type { Report } from './report/report.js';
import { checkSettings, resolveSettings } from './settings/resolve.js';
import type { Settings } from './settings/settings.js';

/** Judges a scan, by itself or against a base. A base that is a report also shows which settings were loosened. */
export function check(head: Inventory, given: Partial<Settings> = {}, base?: Inventory | Report): Report {
  return assess(head, resolveSettings(checkSettings(given)), base).report;
}
