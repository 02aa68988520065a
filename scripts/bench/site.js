// The pages of the benchmark: three published sites, and three pages of its own.
import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import mime from 'mime';

const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** Debian's python3.11-doc. */
export const PYTHON_DOCS = '/usr/share/doc/python3.11/html';

/** @type {Record<string, string>} */
const FOLDERS = {
  admin: join(MODULES, 'startbootstrap-sb-admin-2'),
  todo: join(MODULES, 'todomvc'),
  python: PYTHON_DOCS,
};

const FORM = `<!doctype html><title>A form</title><h1>Form</h1>
  <input id="name" aria-label="Name"> <button id="inert">Inert</button> <button id="more">More</button>
  <script>
    let added = 0;
    more.onclick = () => more.insertAdjacentHTML('afterend', '<a href="#">Added ' + ++added + ' so far</a>');
  </script>`;

/** The form, over a list that `grow` fills with rows of ten elements. */
const LIST = `${FORM}<ul id="list"></ul>
  <script>
    const row = (n) => \`<li><h3><a href="#\${n}">Order \${n}</a></h3><p>Placed by <b>customer \${n}</b> <i>today</i></p>
      <div><label><input type="checkbox"> Paid</label> <button>Ship \${n}</button></div></li>\`;
    function grow(elements) {
      list.innerHTML = Array.from({ length: elements / 10 }, (_, index) => row(index + 1)).join('');
      return list.offsetHeight;
    }
  </script>`;

/** Like many apps that are written without a framework, it draws all of itself anew after each click. */
const TICKETS = `<!doctype html><title>Tickets</title><body><script>
    const topics = ['Refund', 'Login', 'Invoice', 'Delivery', 'Password', 'Address'];
    const tickets = Array.from({ length: 30 }, (_, n) => ({ id: 101 + n, title: topics[n % 6] + ' ' + (101 + n), state: 'Open' }));
    let [filter, opened] = ['Open', undefined];
    const row = ({ id, title, state }) => \`<tr><td><a href="#" data-open="\${id}">\${title}</a><td>customer\${id}@example.com
      <td>\${state}<td><button data-star="\${id}">\${tickets[id - 101].isStarred ? 'Unstar' : 'Star'} \${id}</button>\`;
    function draw() {
      const tabs = ['Open', 'Solved'].map((state) => \`<button data-filter="\${state}">\${state} tickets</button>
        \${tickets.filter((each) => each.state === state).length} \${state.toLowerCase()}\`);
      const main = opened
        ? \`<h1>\${opened.title}</h1><p>Please look into my case. <button data-solve="1">Mark as solved</button>\`
        : \`<h1>\${filter}</h1><table>\${tickets.filter(({ state }) => state === filter).map(row).join('')}</table>\`;
      document.body.innerHTML = \`<nav>\${tabs.join(' ')}</nav><main>\${main}</main>\`;
    }
    onclick = (event) => {
      const { open, star, solve, filter: wanted } = event.target.dataset;
      event.preventDefault();
      if (star) tickets[star - 101].isStarred ^= true;
      if (solve) opened.state = 'Solved';
      [filter, opened] = [wanted ?? filter, tickets[open - 101]];
      draw();
    };
    draw();
  </script>`;

/** @type {Record<string, string>} */
const OWN_PAGES = { form: FORM, list: LIST, tickets: TICKETS };

/** @type {import('node:http').RequestListener} */
export function serveSite({ url = '' }, response) {
  const [, name = '', ...path] = new URL(url, 'http://site').pathname.split('/');
  const file = FOLDERS[name] && join(FOLDERS[name], ...path);
  if (OWN_PAGES[name]) response.writeHead(200, { 'content-type': 'text/html' }).end(OWN_PAGES[name]);
  else if (file && statSync(file, { throwIfNoEntry: false })?.isFile())
    createReadStream(file).pipe(response.writeHead(200, { 'content-type': mime.getType(file) ?? 'text/plain' }));
  else response.writeHead(404).end();
}
