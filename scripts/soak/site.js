// The soak's site. A login is a cookie, an item of localStorage and, for some sessions, a record in IndexedDB. Each is
// kept under its session's name, so that sessions can share a restore file.

const PAGE = `<input aria-label="Note"><button onclick="fetch('/api').then(() => out.append('saved '))">Save</button>
  <p id="out"></p>${'<p><a href="/account">A row of the account</a>'.repeat(50)}<script>console.log('loaded')</script>`;

const LONG_PAGE = '<h2>Part</h2><p>Some <b>words</b> and <a href="/account">a link</a>.</p>'.repeat(15_000);

/** @param {string} name @param {string} use Gives a request on `store`. */
const inDatabase = (name, use) => `new Promise((resolve, reject) => {
  const opening = indexedDB.open('auth');
  opening.onupgradeneeded = () => opening.result.createObjectStore('users');
  opening.onerror = () => reject(opening.error);
  opening.onsuccess = () => {
    const [name, store] = ['${name}', opening.result.transaction('users', 'readwrite').objectStore('users')];
    const request = ${use};
    store.transaction.oncomplete = () => resolve(request.result);
    opening.result.close();
  };
})`;

/** @typedef {{ name: string, hasDatabase: boolean, sharesFile: boolean }} User */

/** @param {User} user */
export const loggingIn = ({ name, hasDatabase }) => `await fetch('/login/${name}'); localStorage.${name} = 'token';
  ${hasDatabase ? `await ${inDatabase(name, 'store.put({ since: new Date() }, name)')}` : ''}`;

/** A script that gives the parts of the login that are missing. @param {User} user */
export const missingParts = ({ name, hasDatabase }) => `[
  !(await (await fetch('/cookies')).text()).includes('${name}=sid') && 'cookie',
  localStorage.${name} !== 'token' && 'localStorage',
  ${hasDatabase} && !((await ${inDatabase(name, 'store.get(name)')})?.since instanceof Date) && 'IndexedDB',
].filter(Boolean)`;

/** @type {import('node:http').RequestListener} */
export function serve({ url = '', headers }, response) {
  const name = /^\/login\/(\w+)/.exec(url)?.[1];
  response.writeHead(200, {
    'content-type': 'text/html',
    'cache-control': 'no-store',
    ...(name && { 'set-cookie': `${name}=sid; HttpOnly; Path=/` }),
  });
  response.end(url === '/cookies' ? headers.cookie : url === '/long' ? LONG_PAGE : PAGE);
}
