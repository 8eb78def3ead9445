import { assess } from './assess.js';
import type { Inventory } from './inventory/inventory.js';
import type { Report } from './report/report.js';
import { withoutFile } from './settings/load.js';
import { checkSettings } from './settings/resolve.js';
import type { Settings } from './settings/settings.js';

/** Judges a scan, by itself or against a base. A base that is a report also shows which settings were loosened. */
export function check(head: Inventory, given: Partial<Settings> = {}, base?: Inventory | Report): Report {
  const { settings, config } = withoutFile(checkSettings(given));
  return assess(head, settings, { base, config }).report;
}
