import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runPlaywright } from '../support/exported-test.js';
import { test } from '../support/reins.js';

function serveForm(site) {
  const added = [];
  const url = site.route('/add', (request, response) => {
    const name = new URL(request.url, site.origin).searchParams.get('name');
    const isNew = name && !added.includes(name);
    if (isNew) added.push(name);
    const html = isNew
      ? `<p>Added ${name}<input id=last value="${name}">`
      : '<form><input name=name aria-label=Name><button>Add</button></form>';
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
  });
  return { url, added };
}

async function record(reins, url) {
  const checks = ['text "Added Ada"', 'visible e2 --not', 'value #last Ada', 'count p 1', 'url /add', 'no-errors'];
  await reins.ok(
    'batch',
    '--bail',
    `open ${url}`,
    'snapshot',
    'fill e1 Ada',
    'click e2',
    ...checks.map((check) => `expect ${check}`),
  );
  await reins.ok('flow', 'save', 'add.json', '--var', 'name=Ada');
}

test('a flow runs for each row, stops at the first that fails, and goes on from there', async ({ reins, site }) => {
  const { url, added } = serveForm(site);
  await record(reins, url);
  const each = (rows, ...rest) =>
    reins.run('flow', 'run', 'add.json', '--each', reins.file('rows.csv', rows), '--timeout', '3s', ...rest);
  const rows = '\ufeffNAME;\r\nZoë;\r\n;\r\nAda;\r\nCy;\r\n';
  const stopped = await each(rows);
  expect(stopped.code).toBe(1);
  expect(stopped.stderr).toMatch(/✓ Row 1 of 3.*Row 2 of 3 \(line 4\) failed.*Done: row 1\..*--from 3/s);
  expect((await each(rows, '--from', '3')).stdout).toContain('for 1 row');
  expect(added).toEqual(['Ada', 'Zoë', 'Cy']);

  expect((await each('name\nDee\nLovelace, Ada\n')).stderr).toContain('line 3 has 2 values');
  const flow = {
    reinsFlow: 1,
    variables: { name: {}, to: { default: url } },
    steps: [
      { do: 'open', url: '{{to}}?name={{name}}' },
      { do: 'click', selector: '{{name}}' },
    ],
  };
  reins.file('add.json', JSON.stringify(flow));
  expect((await each('name,too\nDee,x\n')).stderr).toContain('No column gives "to"');
  expect((await each(`name,to\nDee,${url}\n,${url}\n`)).stderr).toContain('Row 2 (line 3) cannot run');
  expect(added).toHaveLength(3);
});

test("a flow's checks are assertions in Playwright, which pass and fail as they do", async ({ reins, site }) => {
  const { url, added } = serveForm(site);
  await record(reins, url);
  added.length = 0;
  await reins.ok('flow', 'export', 'add.json', '--playwright', '-o', 'spec/add.spec.js');
  const spec = readFileSync(join(reins.home, 'spec/add.spec.js'), 'utf8');
  for (const matcher of ['toContainText', 'not.toBeVisible', 'toBe(', 'toHaveCount', 'toHaveURL', 'pageErrors'])
    expect(spec).toContain(matcher);
  reins.file(
    'spec/other.spec.js',
    spec.replace('"Ada"', '"Bo"').replace('toHaveCount(1)', 'toHaveCount(2, { timeout: 200 })'),
  );
  expect(await runPlaywright(reins)).toMatch(/1 failed\s+other\.spec.*1 passed/s);
});
