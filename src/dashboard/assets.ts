// The page's files. They hold no secret, and name each other by relative paths, for a proxy that adds a prefix.
import script from 'dashboard:main.tsx';
import style from 'dashboard:style.css';

const HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Reins</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="style.css">
<script defer src="main.js"></script>
<body><noscript>The dashboard needs JavaScript.</noscript></body>
</html>`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#0f766e"/>
<path d="M11 24V9h6a4.5 4.5 0 0 1 0 9h-6m6 0 5 6" fill="none" stroke="#fff" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"/></svg>`;

export const ASSETS = new Map([
  ['/', { type: 'text/html', body: HTML }],
  ['/main.js', { type: 'text/javascript', body: script }],
  ['/style.css', { type: 'text/css', body: style }],
  ['/icon.svg', { type: 'image/svg+xml', body: ICON }],
]);

export const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};
