import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, firefox } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { folderWith, run } from '../support/cli.js';

/** Each starts the system's own browser, and gives what its pages need. */
const LAUNCHERS = {
  Chromium: async ({ isDark }) => ({
    browser: await chromium.launch({
      executablePath: onPath('chromium', 'chromium-browser', 'google-chrome'),
      args: ['--disable-gpu', '--disable-quic'],
    }),
    options: { colorScheme: isDark ? 'dark' : 'light' },
  }),
  // This channel speaks WebDriver BiDi. From 1.65, playwright-core sends a command that Firefox 153 lacks, so it is pinned.
  Firefox: async ({ isDark }) => ({
    browser: await firefox.launch({
      channel: 'moz-firefox',
      executablePath: onPath('firefox-esr', 'firefox'),
      firefoxUserPrefs: { 'layout.css.prefers-color-scheme.content-override': isDark ? 0 : 1 },
    }),
  }),
};

export const BROWSERS = Object.keys(LAUNCHERS);

/**
 * Keeps a browser for the tests of one `describe`, and gives the function that opens the page that a command writes.
 * A test fails if its page logs an error or asks for any other resource.
 */
export function useBrowser(name, { isDark = false } = {}) {
  let browser, options;
  beforeAll(async () => {
    ({ browser, options } = await LAUNCHERS[name]({ isDark }));
  });
  afterAll(() => browser?.close());

  return async (cwd, args, { width = 1280, hash = '' } = {}) => {
    const file = join(folderWith(), 'map.html');
    const { exit, stderr } = await run(cwd, [...args, '--format', 'html', '--output', file]);
    expect([0, 1], stderr).toContain(exit);

    const url = pathToFileURL(file).href;
    const page = await browser.newPage({ viewport: { width, height: 900 }, offline: true, ...options });
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    page.on('request', (request) => !request.url().startsWith(url) && problems.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(url + hash);
    await drawn(page);
    return page;
  };
}

/** The map is drawn in the first frame after its data is unpacked, once its size is known. */
export async function drawn(page) {
  await page.locator('body[aria-busy=false]').waitFor();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

/** Types a query, and waits until the page has taken it. */
export async function searchFor(page, query) {
  await page.getByRole('searchbox').fill(query);
  await untilSearched(page, query);
}

export function untilSearched(page, query) {
  const current = () => page.evaluate(() => new URLSearchParams(location.hash.slice(1)).get('q'));
  return expect.poll(current, { timeout: 30_000 }).toBe(query);
}

export function textsOf(page, selector) {
  return page.locator(selector).evaluateAll((all) => all.map((each) => each.innerText.replace(/\s+/g, ' ').trim()));
}

/** The text of each cell of a table, below its heading. */
export function rowsOf(page, table) {
  return page
    .locator(`${table} tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, ' ').trim())));
}

function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  if (!found) throw new Error(`The browser tests need one of ${names.join(', ')} on PATH.`);
  return found;
}
