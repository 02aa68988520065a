// The package as its users get it. npm fetches its dependencies, from its cache where it can.
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { KEY, startModel } from '../support/model.js';
import { mayUse, ROOT, run } from '../support/programs.js';
import { test } from '../support/reins.js';
import { serveShop } from '../support/shop.js';
import { breaches, readTypes, releasedList } from './surface.js';

const MOST_PACKAGES = 50;
const MOST_BYTES = 40e6;

const PROGRAM = `import { type ErrorCode, launch, ReinsError, type Result } from 'reins-browser';

export async function main(url: string): Promise<[string, number, ErrorCode | undefined]> {
  await using browser = await launch({ timeout: '60s' });
  await browser.open({ url }, { signal: AbortSignal.timeout(60_000) });
  await browser.fill({ selector: '#password', text: 'correct-horse' });
  await browser.click({ selector: 'button', button: 'left' });
  const { data }: Result<{ count: number }> = await browser.getCount({ selector: 'tr' });
  // @ts-expect-error: the selector is missing
  const error = await browser.getText({}).catch((reason: unknown) => reason);
  // @ts-expect-error: there is no such button
  const _click = () => browser.click({ button: 'fourth' });
  // @ts-expect-error: a title is no number
  const _title: number = (await browser.getTitle()).data.title;
  return [(await browser.getTitle()).data.title, data.count, error instanceof ReinsError ? error.code : undefined];
}
`;

async function ok(program, args, options) {
  const { code, stdout, stderr } = await run(program, args, options);
  expect(code, `${program} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

const bytesIn = (folder) =>
  readdirSync(folder, { recursive: true }).reduce((sum, path) => sum + statSync(join(folder, path)).size, 0);

/** Uses each package that is bundled, here where no node_modules can stand in for a piece that the bundle lacks. */
async function useBundledPackages(reins, env, site) {
  expect(await reins('read', site.route('/article', '<h1>Anvils</h1><p>They are <b>heavy</b>.'))).toContain(
    '**heavy**',
  );

  const model = await startModel();
  onTestFinished(model.close);
  model.script = [{ text: 'Hello from the model.' }];
  Object.assign(env, { AI_GATEWAY_URL: model.origin, AI_GATEWAY_API_KEY: KEY });
  expect(await reins('chat', 'hello')).toContain('Hello from the model.');

  // A container's credentials come over HTTP, from a part of the SDK that it loads on demand.
  const credentials = {
    AccessKeyId: 'AKIDBUNDLED',
    SecretAccessKey: 'x',
    Token: 'x',
    Expiration: '2100-01-01T00:00:00Z',
  };
  Object.assign(env, {
    AWS_CONTAINER_CREDENTIALS_FULL_URI: site.route('/aws', (_, response) => response.end(JSON.stringify(credentials))),
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: site.origin,
  });
  await expect(reins('--session', 'aws', '-p', 'agentcore', 'open')).rejects.toThrow('404');
  expect(site.requests.at(-1).headers.authorization).toContain('Credential=AKIDBUNDLED/');
}

// It starts npm and the command's link without a shell, which Windows cannot do.
const onUnix = test.skipIf(process.platform === 'win32');

onUnix(
  'a project installs the tarball, runs the command, and type-checks and runs a program',
  {
    timeout: 400_000,
  },
  async ({ alone, site }) => {
    // Packing builds, which would take dist/ from under the other tests.
    const [source, project] = [join(alone.home, 'source'), join(alone.home, 'project')];
    cpSync(ROOT, source, {
      recursive: true,
      filter: (path) => !/^(node_modules|dist|coverage|\.git)$/.test(relative(ROOT, path)),
    });
    symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
    mkdirSync(project);
    const tarball = (await ok('npm', ['pack', '--pack-destination', project], { cwd: source }))
      .trim()
      .split('\n')
      .at(-1);
    alone.file('project/package.json', '{"type": "module"}');
    await ok('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`], { cwd: project });
    const { packages } = JSON.parse(readFileSync(join(project, 'node_modules/.package-lock.json'), 'utf8'));
    expect(Object.keys(packages).length).toBeLessThanOrEqual(MOST_PACKAGES);
    expect(bytesIn(join(project, 'node_modules'))).toBeLessThanOrEqual(MOST_BYTES);

    const options = { cwd: project, env: alone.env };
    const reins = (...args) => ok(join(project, 'node_modules/.bin/reins'), args, options);
    const { login } = serveShop(site);
    await reins('open', login);
    expect(await reins('snapshot', '-i')).toContain('textbox "Password" [ref=e3]');
    await reins('fill', '@e3', 'correct-horse');
    expect(await reins('click', '@e4')).toContain('Your orders');
    expect(await reins('mcp', 'call', 'browser_screenshot', '--max-image-size', '640')).toContain('scaled by 0.5');
    expect(await reins('skills', 'get', 'core')).toContain('name: core');
    if (mayUse('cc')) {
      const launcher = (await reins('install', '--launcher')).trim();
      expect(await ok(launcher, ['get', 'title'], options)).toBe('Orders\n');
    }
    await useBundledPackages(reins, alone.env, site);
    const installed = join(project, 'node_modules/reins-browser');
    for (const file of ['puppeteer-browsers', 'modelcontextprotocol-node', 'modelcontextprotocol-server-stdio'])
      await ok(process.execPath, [join(installed, `dist/vendor/${file}.js`)], options);

    const shipped = (path) => readFileSync(join(installed, path), 'utf8');
    const licences = shipped('dist/THIRD-PARTY-LICENSES.txt');
    expect(licences).toMatch(/== zod [^=]*==[^=]*Permission is hereby granted/);
    for (const name of ['ai', '@aws-sdk/credential-provider-node', '@puppeteer/browsers', 'htmlparser2', 'preact'])
      expect(licences).toContain(`== ${name} `);
    expect(breaches(releasedList('types'), await readTypes(installed))).toEqual([]);
    expect(JSON.parse(shipped('reins.schema.json')).properties).toHaveProperty('headed');

    alone.file('project/program.ts', PROGRAM);
    const tsc = (...args) =>
      ok(
        process.execPath,
        [
          join(ROOT, 'node_modules/typescript/bin/tsc'),
          '--strict',
          '--module',
          'nodenext',
          '--target',
          'es2022',
          ...args,
        ],
        options,
      );
    await tsc('program.ts');
    const script = `console.log(JSON.stringify(await (await import('./program.js')).main('${login}')))`;
    expect(JSON.parse(await ok(process.execPath, ['--input-type=module', '-e', script], options))).toEqual([
      'Orders',
      3,
      'missing_arguments',
    ]);

    cpSync(join(ROOT, 'examples'), project, { recursive: true });
    const nodeTypes = ['--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node', '--skipLibCheck'];
    await tsc('--noEmit', '--checkJs', ...nodeTypes, 'sign-in.js', 'titles.js', 'print-table.js');
  },
);
