// Pages from published packages, as paths or as HTML that loads a component library.
import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import { MODULES } from './site.js';

/** Debian's python3.11-doc. Its pages are added where it is installed. */
export const PYTHON_DOCS = '/usr/share/doc/python3.11/html';
const PYTHON_PAGES = [
  'index',
  'library/index',
  'library/json',
  'library/functions',
  'tutorial/datastructures',
  'genindex-A',
  'py-modindex',
  'search',
];
const TODO_APPS = [
  'react',
  'vue',
  'backbone',
  'angularjs',
  'jquery',
  'knockoutjs',
  'vanillajs',
  'mithril',
  'emberjs',
  'polymer',
  'dojo',
  'canjs',
];

export const SHOELACE = `<link rel=stylesheet href="/lib/@shoelace-style/shoelace/cdn/themes/light.css">
  <script type=module src="/lib/@shoelace-style/shoelace/cdn/shoelace.js"></script>`;

export const AG_GRID = `<div id=grid style="height:400px"></div><script src="/lib/ag-grid-community/dist/ag-grid-community.min.js"></script>
  <script>window.rows = Array.from({ length: 300 }, (_, i) => ({ sku: i + 1, part: 'Part ' + (i + 1), stock: i % 7 }));
  window.api = agGrid.createGrid(grid, { columnDefs: ['sku', 'part', 'stock'].map((field) => ({ field, editable: true, filter: true })), rowData: rows })</script>`;

export const MONACO = `<div id=host style="height:300px"></div><script src="/lib/monaco-editor/min/vs/loader.js"></script><script>
  require.config({ paths: { vs: '/lib/monaco-editor/min/vs' } });
  require(['vs/editor/editor.main'], () => (window.editor = monaco.editor.create(host, { language: 'python', value: 'x = 0\\n'.repeat(80) })))</script>`;

export const QUILL = `<link rel=stylesheet href="/lib/quill/dist/quill.snow.css"><div id=host><p>Draft</p></div>
  <script src="/lib/quill/dist/quill.js"></script><script>window.editor = new Quill('#host', { theme: 'snow' })</script>`;

const operation = (summary) => ({
  summary,
  tags: ['orders'],
  parameters: [{ name: 'id', in: 'query', schema: { type: 'string' } }],
  responses: { 200: { description: 'Done' } },
});
const API = {
  openapi: '3.0.0',
  info: { title: 'Orders', version: '1' },
  paths: { '/orders': { get: operation('List'), post: operation('Create') } },
};

const COMPONENT_PAGES = {
  grid: AG_GRID,
  monaco: MONACO,
  quill: QUILL,
  swagger: `<link rel=stylesheet href="/lib/swagger-ui-dist/swagger-ui.css"><div id=app></div><script src="/lib/swagger-ui-dist/swagger-ui-bundle.js"></script>
    <script>SwaggerUIBundle({ domNode: app, spec: ${JSON.stringify(API)}, docExpansion: 'full' })</script>`,
  shoelace: `${SHOELACE}<sl-input label=Name help-text="As on your card" clearable value=Ada></sl-input><sl-input type=password label=Secret password-toggle></sl-input>
    <sl-textarea label=Notes></sl-textarea><sl-select label=Colour><sl-option value=r>Red</sl-option></sl-select><sl-checkbox>Agree</sl-checkbox><sl-switch>Alerts</sl-switch>
    <sl-radio-group label=Size value=1><sl-radio value=1>Small</sl-radio><sl-radio value=2>Large</sl-radio></sl-radio-group><sl-range label=Volume></sl-range>
    <sl-rating label=Stars></sl-rating><sl-button>Save</sl-button><sl-button href="#more">More</sl-button><sl-icon-button name=gear label=Settings></sl-icon-button>
    <sl-tab-group><sl-tab slot=nav panel=a>First</sl-tab><sl-tab slot=nav panel=b closable>Second</sl-tab><sl-tab-panel name=a>One</sl-tab-panel></sl-tab-group>
    <sl-details summary=Terms>Text</sl-details><sl-menu><sl-menu-item>Undo</sl-menu-item><sl-menu-item type=checkbox>Wrap</sl-menu-item></sl-menu>
    <sl-tree><sl-tree-item expanded>Trees<sl-tree-item>Birch</sl-tree-item></sl-tree-item></sl-tree><sl-tag removable>New</sl-tag>
    <sl-breadcrumb><sl-breadcrumb-item href="#home">Home</sl-breadcrumb-item><sl-breadcrumb-item>Here</sl-breadcrumb-item></sl-breadcrumb>`,
};

/** Serves the pages, and gives their URLs. */
export function serveRealPages(site) {
  const admin = readdirSync(join(MODULES, 'startbootstrap-sb-admin-2')).filter((name) => name.endsWith('.html'));
  const paths = [
    ...admin.map((name) => `startbootstrap-sb-admin-2/${name}`),
    ...TODO_APPS.map((app) => `todomvc/examples/${app}/index.html`),
    'reveal.js/demo.html',
  ];
  const urls = [
    ...paths.map((path) => `${site.origin}/lib/${path}`),
    ...Object.entries(COMPONENT_PAGES).map(([name, html]) => site.route(`/${name}`, html)),
  ];
  if (!existsSync(PYTHON_DOCS)) return urls;
  const types = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' };
  for (const file of [
    ...PYTHON_PAGES.map((page) => `${page}.html`),
    ...readdirSync(join(PYTHON_DOCS, '_static')).map((name) => `_static/${name}`),
  ]) {
    site.route(`/python/${file}`, (_, response) =>
      createReadStream(join(PYTHON_DOCS, file))
        .on('error', () => response.end())
        .pipe(response.writeHead(200, { 'content-type': types[extname(file)] ?? 'image/svg+xml' })),
    );
  }
  return [...urls, ...PYTHON_PAGES.map((page) => `${site.origin}/python/${page}.html`)];
}
