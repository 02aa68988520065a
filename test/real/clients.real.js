// Claude Code, Codex and Gemini CLI themselves, set up by the manual's lines, with a stand-in for their model.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, onTestFinished } from 'vitest';
import { removeFolder } from '../support/folders.js';
import { test } from '../support/playwright.js';
import { ROOT, run, withReinsOnPath } from '../support/programs.js';
import { elementsIn } from '../support/reins.js';
import { serveShop } from '../support/shop.js';
import { startModel } from './models.js';

const MODULES = join(process.env.REAL_CLIENTS, 'node_modules');
const MANUAL = readFileSync(join(ROOT, 'docs/mcp.md'), 'utf8');

/** Each gives the variables and the arguments that point it at the stand-in, and approve Reins's tools. */
const CLIENTS = {
  claude: (origin) => ({
    env: {
      ANTHROPIC_BASE_URL: origin,
      ANTHROPIC_API_KEY: 'none',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ENABLE_TOOL_SEARCH: 'false',
    },
    args: ['-p', 'go', '--allowedTools', 'mcp__reins'],
  }),
  codex(origin) {
    const folder = mkdtempSync(join(process.env.REAL_CLIENTS, 'codex-home-'));
    onTestFinished(() => removeFolder(folder));
    const provider = `model_providers.s={name='s',base_url='${origin}/v1',wire_api='responses'}`;
    return {
      env: { CODEX_HOME: folder },
      args: ['exec', '--skip-git-repo-check', '-m', 'stand-in', '-c', 'model_provider=s', '-c', provider, 'go'],
      // Without `required`, a first turn may begin before the server has listed its tools.
      approval: ["default_tools_approval_mode='approve'", 'required=true'].flatMap((key) => [
        '-c',
        `mcp_servers.reins.${key}`,
      ]),
    };
  },
  gemini(origin, reins) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
    };
    reins.file('.gemini/settings.json', JSON.stringify(settings));
    return {
      env: { GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: 'none', GEMINI_CLI_TRUST_WORKSPACE: 'true' },
      args: ['--yolo', '-m', 'gemini-2.5-pro', '-p', 'go'],
    };
  },
};

// Claude Code's install script, which is not run, would link this.
const programOf = (name) =>
  join(MODULES, name === 'claude' ? `@anthropic-ai/claude-code-linux-${process.arch}/claude` : `.bin/${name}`);

async function start(name, reins, steps) {
  const model = await startModel(steps);
  const { env, args, approval = [] } = CLIENTS[name](model.origin, reins);
  // Clients pass on few variables, so the offline browser is named in a file.
  const { REINS_EXECUTABLE_PATH: executablePath } = reins.env;
  reins.file('.reins/config.json', JSON.stringify({ executablePath, dashboardPort: 0 }));
  const cwd = join(reins.file('project/README', ''), '..');
  async function client(...words) {
    const { code, stdout, stderr } = await run(programOf(name), words, {
      cwd,
      env: { ...withReinsOnPath(reins), ...env },
    });
    expect(code, `${name} ${words.join(' ')}\n${stdout}${stderr}`).toBe(0);
  }
  return { model, env, client, args, approval };
}

/** Adds Reins by the manual's line, and lets the model take its steps. */
async function overMcp(name, reins, steps, ...serverOptions) {
  const { model, client, args, approval } = await start(name, reins, steps);
  const [, line] = new RegExp(`\`${name} (mcp add [^\`]+)\``).exec(MANUAL);
  const separator = serverOptions.length && !line.includes(' -- ') ? ['--'] : [];
  await client(...line.split(' '), ...separator, ...serverOptions);
  await client(...args, ...approval);
  expect(model.results, JSON.stringify(model.tools.map((tool) => tool.name))).toHaveLength(steps.length);
  return model;
}

const refIn = ({ text }, name) =>
  elementsIn(text)
    .findLast((element) => element.name === name)
    ?.ref.slice(1);

describe.for(Object.keys(CLIENTS))('%s', (name) => {
  test('signs in, and its model is sent the text and the picture', async ({ alone, site }) => {
    const { login } = serveShop(site);
    const withOwnFields = (tools, fields) =>
      JSON.stringify(tools).includes('wait_for_previous') ? { ...fields, wait_for_previous: true } : fields;
    const { results } = await overMcp(name, alone, [
      (_, tools) => ['browser_open', withOwnFields(tools, { url: login })],
      ([page]) => ['browser_fill', { selector: refIn(page, 'Password'), text: 'correct-horse' }],
      ([page]) => ['browser_click', { selector: refIn(page, 'Sign in') }],
      () => ['browser_extract', { selector: '#orders' }],
      () => ['browser_screenshot', {}],
      () => ['browser_click', { selector: 'e999' }],
    ]);
    const [opened, , clicked, table, shot, failed] = results;
    expect(opened.text).toMatch(/^ *- heading "Sign in" \[/m);
    expect(clicked.text).toContain('heading "Your orders"');
    expect(table.text).toMatch(/Anvil.*40/);
    expect(shot.images.map((image) => PNG.sync.read(image).width)).toEqual([1280]);
    expect(failed.text).toContain('✗');
    expect(results.map(({ text }) => text).join()).not.toMatch(/"success":|Ignored/);
  });

  test('gets every tool, and the link of a hand-off', async ({ alone, site, browser }) => {
    async function pressDone([, { text }]) {
      const page = await browser.newPage();
      await page.goto(/http:\S+/.exec(text)[0]);
      await page.getByRole('button', { name: 'Done', exact: true }).click();
      return ['browser_handoff', {}];
    }
    const steps = [
      () => ['browser_open', { url: serveShop(site).login }],
      () => ['browser_handoff', { message: 'Please sign in' }],
      pressDone,
    ];
    const { tools, results } = await overMcp(name, alone, steps, '--tools', 'all');
    // It is the last of the list.
    expect(tools.map((tool) => tool.name).join()).toContain('browser_tools_profiles');
    expect(results[2].text).toContain('The person handed the tab back');
  });
});

test("in Codex's sandbox Reins says what is wrong and deletes nothing, and its remedy works", async ({ alone }) => {
  await alone.open('<title>Still here</title>');
  const files = readdirSync(join(alone.home, '.reins/run'));
  const steps = ['reins open about:blank', 'reins get title'].map((cmd) => () => [
    'exec_command',
    { cmd, login: false },
  ]);
  const { model, env, client, args } = await start('codex', alone, steps);
  await client(...args, '--sandbox', 'workspace-write');
  expect(model.results.map(({ text }) => /not allowed to connect/.test(text))).toEqual([true, true]);
  expect(readdirSync(join(alone.home, '.reins/run'))).toEqual(files);

  const [rule] = /prefix_rule\(.*?\)/.exec(model.results[0].text);
  mkdirSync(join(env.CODEX_HOME, 'rules'));
  writeFileSync(join(env.CODEX_HOME, 'rules/default.rules'), rule);
  steps.shift();
  await client(...args, '--sandbox', 'workspace-write');
  expect(model.results[0].text).toContain('Still here');
});
