import script from 'inline:page-script';
import style from 'inline:page-style';
import { escapeJson } from '../../report/json.js';
import type { Outcome } from '../../judge/outcome.js';
import { createHash } from '../../util/hash.js';
import { pageDataOf } from './collect.js';

/** Renders the size map as one HTML page that needs no other file and no network. */
export function renderHtml(outcome: Outcome): string {
  // Scanned names enter the page only as JSON with `<` escaped, so that none can close the script element.
  const data = escapeJson(JSON.stringify(pageDataOf(outcome))).replaceAll('<', '\\u003c');
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>GPU code size map</title>
<style>${style}</style>
</head>
<body>
<noscript>The size map needs JavaScript. Save the file and open it in a browser.</noscript>
<script type="application/json" id="data">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
