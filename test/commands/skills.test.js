import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ON_UNIX } from '../support/needs.js';
import { ROOT, run, withReinsOnPath } from '../support/programs.js';
import { test } from '../support/reins.js';
import { serveShop } from '../support/shop.js';

const FOLDER = join(ROOT, 'skills');
const FILES = readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith('.md'));

test.for(FILES)('every command in %s runs', ON_UNIX, async (file, { reins, site }) => {
  serveShop(site);
  const text = readFileSync(join(FOLDER, file), 'utf8').replaceAll('shop.example', site.origin);
  const lines = [...text.matchAll(/^```sh\n(.*?)\n```/gms)].flatMap(([, block]) => block.split('\n'));
  expect(lines).not.toEqual([]);
  const env = withReinsOnPath(reins);
  for (const line of lines) {
    const { code, stdout, stderr } = await run('sh', ['-c', line], { env, cwd: reins.home });
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
  }
});

test("the script in collect-data reads each item's page", async ({ reins, site }) => {
  for (const [item, price] of Object.entries({ Anvil: '€41', Rope: '€6' }))
    site.route(`/items/${item}`, `<meta charset=utf-8><p id=price>${price}`);
  const [, script] = /^```js\n(.*?)\n```/ms.exec(readFileSync(join(FOLDER, 'collect-data/SKILL.md'), 'utf8'));
  await reins.ok('open', serveShop(site).orders);
  const output = await reins.ok('run', reins.file('items.js', script.replaceAll('shop.example', site.origin)));
  expect(JSON.parse(output)).toEqual({ Anvil: '€41', Rope: '€6' });
});

test('the core skill is under 2,000 tokens, and names each of its references', async ({ reins }) => {
  const core = await reins.ok('skills', 'get', 'core');
  // Three bytes a token is a stricter measure than the usual four.
  expect(Buffer.byteLength(core) / 3).toBeLessThan(2000);
  const { skills } = await reins.json('skills');
  const named = [...core.split('## References')[1].matchAll(/^\| `([\w-]+)`/gm)].map(([, name]) => name);
  expect(named.sort()).toEqual(skills.find(({ name }) => name === 'core').references);
  const reference = await reins.ok('skills', 'get', 'core', '--ref', 'data');
  expect(reference).toBe(readFileSync(join(FOLDER, 'core/references/data.md'), 'utf8'));
  expect(await reins.ok('skills', 'get', 'core', '--full')).toContain(reference);
  expect(await reins.fails('skills', 'get', 'core', '--ref', 'dta')).toContain('The references are: data');
});

test('the skills folder can be replaced', async ({ reins }) => {
  reins.file(
    'own/deploy/SKILL.md',
    '\ufeff---\r\nname: deploy\r\ndescription: >\r\n  Ships\r\n  the site\r\n---\r\nGo',
  );
  reins.env.AGENT_BROWSER_SKILLS_DIR = 'own';
  expect(await reins.ok('skills', 'list')).toBe('deploy  Ships the site\n');
  expect(await reins.ok('skills', 'path', 'deploy')).toBe(`${join(reins.home, 'own/deploy')}\n`);
  expect(await reins.fails('skills', 'get', '../own/deploy')).toContain('The skills are: deploy.');
});
