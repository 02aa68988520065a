// Scripts for a page that keeps its login in IndexedDB.

const OPEN = `(name) => new Promise((resolve) => {
  const request = indexedDB.open(name, 3);
  request.onupgradeneeded = () => {
    request.result.createObjectStore('users', { keyPath: 'id' }).createIndex('byMail', 'mail', { unique: true });
    request.result.createObjectStore('loose');
  };
  request.onsuccess = () => resolve(request.result);
})`;

/** Stores a user, and the value of an expression under a key that is a date. */
export const storing = (expression, name = 'auth') => `(async () => {
  const value = await (${expression});
  const database = await (${OPEN})('${name}');
  const transaction = database.transaction(['users', 'loose'], 'readwrite');
  transaction.objectStore('users').put({ id: 1, mail: 'ada@shop.test' });
  transaction.objectStore('loose').put(value, new Date(5));
  await new Promise((resolve) => { transaction.oncomplete = resolve });
  database.close();
})()`;

/** Gives the user's id, found through an index, and what `describe` makes of the value. */
export const fetching = (describe = '(value) => value') => `(async () => {
  const database = await (${OPEN})('auth');
  const transaction = database.transaction(['users', 'loose']);
  const requests = [transaction.objectStore('users').index('byMail').get('ada@shop.test'), transaction.objectStore('loose').get(new Date(5))];
  await new Promise((resolve) => { transaction.oncomplete = resolve });
  database.close();
  return [requests[0].result?.id ?? null, await (${describe})(requests[1].result) ?? null];
})()`;

/** A value of every kind that Playwright's files can hold. */
export const STRUCTURED = {
  source: `(() => {
    const value = { at: new Date(7), bytes: Uint16Array.of(1, 300), raw: Uint8Array.of(9).buffer, big: 2n ** 70n, none: undefined,
      odd: [NaN, -0, null], roles: new Set(['admin']), rule: /a+/gi, error: new RangeError('far') };
    value.map = new Map([[value.roles, value]]);
    return value;
  })()`,
  describe: `(v) => [v.at.getTime(), v.bytes instanceof Uint16Array && [...v.bytes], new Uint8Array(v.raw)[0], String(v.big), 'none' in v,
    v.odd.map((each) => Object.is(each, -0) ? '-0' : String(each)), v.roles.has('admin'), String(v.rule), v.error.message, v.map.get(v.roles) === v]`,
  expected: [7, [1, 300], 9, String(2n ** 70n), true, ['NaN', '-0', 'null'], true, '/a+/gi', 'far', true],
};
