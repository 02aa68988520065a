import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { connect } from '../../dist/lib/index.js';
import { kebabCase } from '../../src/base/text.ts';
import { COMMANDS } from '../../src/commands/registry.ts';
import { allPowersOf, reachOf } from '../../src/pipeline/command.ts';
import { validate } from '../../src/pipeline/validate.ts';
import { POLICY_CATEGORIES } from '../../src/security/categories.ts';
import { callOf, examplesOf, filesIn, METHODS, sendWords } from '../support/every-command.js';
import { overStdio } from '../support/mcp.js';
import { startModel } from '../support/model.js';
import { browsersOf } from '../support/processes.js';
import { mayUse } from '../support/programs.js';
import { test } from '../support/reins.js';

function powersOf({ command, input }) {
  const { policy } = command;
  return Array.isArray(policy) ? policy : policy.of(validate(command, input, { cwd: '/', env: {} }));
}

test('denying a category stops every command that has it, by every way in, before any effect', async ({
  alone,
  site,
}) => {
  const url = site.route('/elsewhere', '<h1>Elsewhere</h1>');
  const { port } = site.server.address();
  const policy = (fields) => alone.file('policy.json', JSON.stringify(fields));
  policy({});
  alone.file('plugin.js', '');
  alone.env.REINS_AUTO_CONNECT_PORTS = String(port);
  await alone.open(
    `<button>Go</button><input><div style="height: 300vh"></div><script>
      const seen = [];
      for (const type of 'pointermove pointerdown click keydown input focusin wheel scroll resize popstate copy'.split(' '))
        addEventListener(type, () => seen.push(type), true);
    </script>`,
    ...['--action-policy', 'policy.json'],
  );
  // These stand in for examples that would reach out if the policy failed, and add powers that no example shows.
  const instead = { connect: [`connect ${port}`], 'plugin add': ['plugin add ./plugin.js'] };
  const further = ['wait --fn 1', 'wait --download', 'extract --all', 'click button --new-tab', 'react inspect 1 --raw']
    .concat(['text', 'click', 'fill x', 'hover'].map((action) => `find first input ${action}`))
    .concat(['record start a.webm', 'record restart a.webm', 'a11y', 'vitals'].map((line) => `${line} ${url}`));
  const callsOf = (command) => [
    ...(instead[command.words]?.map((line) => callOf(line.split(' '))) ?? examplesOf(command, url)),
    ...further.map((line) => callOf(line.split(' '))).filter((call) => call.command === command),
  ];

  // Only the session has the policy, but for a command that runs outside the daemon.
  const optionsFor = ({ scope }) => (scope === 'local' ? { actionPolicy: 'policy.json' } : {});
  const tools = await overStdio(alone, ['--tools', 'all', '--action-policy', 'policy.json']);
  const library = await connect({ env: alone.env, cwd: alone.home });
  const remoteToken = 'a-token-of-enough-length';
  const serving = alone.start('serve', '--port', '0', '--action-policy', 'policy.json', {
    env: { REINS_REMOTE_TOKEN: remoteToken },
  });
  const model = await startModel();
  onTestFinished(() => {
    model.close();
    serving.child.kill();
    return serving.done;
  });
  const [remote] = /http:\S+/.exec(await once(serving.child.stderr, 'data'));
  const toolOf = (command) => kebabCase(METHODS.get(command)).replaceAll('-', '_');
  const printed = async (...words) => Object.values(await sendWords(alone, words)).join('\n');
  const ways = {
    cli: ({ command, words }) =>
      printed(...(optionsFor(command).actionPolicy ? ['--action-policy', 'policy.json'] : []), ...words),
    batch: async ({ command, words }) =>
      command.role === 'terminal' || (command.scope === 'local' && command.effect === 'write')
        ? undefined
        : (await sendWords(alone, ['batch'], JSON.stringify([words]))).stdout,
    library: ({ command, input }) =>
      library[METHODS.get(command)]?.(input, optionsFor(command)).then(JSON.stringify, ({ message }) => message),
    mcp: ({ command, input }) => (command.role === 'terminal' ? undefined : tools.fails(toolOf(command), input)),
    serve({ command, input }) {
      if (reachOf(command) !== 'session') return undefined;
      // A file is read before the call is sent, so it has to exist.
      const files = Object.entries({ ...command.args, ...command.flags })
        .flatMap(([key, { traits }]) => (traits.isRead ? key : []))
        .filter((key) => input[key])
        .map((key) => [key, Array.isArray(input[key]) ? ['plugin.js'] : 'plugin.js']);
      const sent = library[METHODS.get(command)]({ ...input, ...Object.fromEntries(files) }, { remote, remoteToken });
      return sent.then(JSON.stringify, ({ message }) => message);
    },
    flow({ command, input }) {
      if (command.role !== 'step') return undefined;
      alone.file(
        'flow.json',
        JSON.stringify({ reinsFlow: 1, variables: {}, steps: [{ do: command.words, ...input }] }),
      );
      return printed('flow', 'run', 'flow.json');
    },
  };

  const world = async () => ({
    page: await alone.js('[seen, location.href, history.length, document.cookie, localStorage.length, innerWidth]'),
    tabs: (await alone.json('tab')).tabs,
    sessions: (await alone.json('session', 'list')).sessions,
    requests: site.requests.filter((request) => request.url !== '/favicon.ico').length,
    files: filesIn(alone.home)
      .filter((path) => !/(policy|flow)\.json$|\.log$|\.reins.code./.test(path))
      .map((path) => [path, statSync(path).mtimeMs]),
  });
  const before = await world();
  let refusals = 0;
  const forChat = [];
  for (const category of POLICY_CATEGORIES) {
    policy({ deny: [category] });
    for (const command of COMMANDS.filter((each) => allPowersOf(each).includes(category))) {
      const usable = callsOf(command).filter(({ words }) => !words.some((word) => /stdin$/.test(word)));
      const call = [
        ...usable,
        ...(command.words === 'auth save'
          ? [callOf(`auth save a --url ${url} --username a --password b`.split(' '))]
          : []),
      ].find((each) => powersOf(each).includes(category));
      expect(call, `no example of \`${command.words}\` has the power ${category}`).toBeDefined();
      forChat.push({ category, ...call });
      for (const [way, send] of Object.entries(ways)) {
        const said = await send(call);
        if (said === undefined) continue;
        expect.soft(said, `${way}: ${call.words.join(' ')}`).toContain(`Action '${category}' denied by policy`);
        refusals++;
      }
    }
  }

  // One chat tries them all: the model changes the policy before each call, and gets that call's result next.
  const heard = [];
  const steps = forChat.map(({ category, command, input }) => () => {
    policy({ deny: [category] });
    return { calls: [[toolOf(command), input]] };
  });
  model.key = undefined;
  model.script = [...steps, () => ({ text: 'Done' })].map((step) => (last) => heard.push(last) && step());
  const chatOptions = `--chat-url ${model.origin} --model local --chat-tools all --chat-max-steps 999`.split(' ');
  await alone.ok(...chatOptions, 'chat', 'try everything');
  const offered = model.requests[0].tools.map((tool) => tool.function.name);
  expect(offered.length).toBeGreaterThan(80);
  for (const [index, { category, command, words }] of forChat.entries()) {
    const refusal = offered.includes(toolOf(command)) ? `Action '${category}' denied by policy` : 'There is no tool';
    expect.soft(heard[index + 1], `chat: ${words.join(' ')}`).toContain(refusal);
  }
  policy({});
  expect(refusals).toBeGreaterThan(800);
  expect(await world()).toEqual(before);
  await alone.ok('click', 'button');
  expect(await world()).not.toEqual(before);
}, 400_000);

test('a command without a category has been looked at', () => {
  // These manage Reins itself or its tabs, or run steps that each meet the policy.
  const reviewed =
    /^(tab (list|switch|close|open|ls)|dialog status|close|detach|status|setup( extension)?|confirm|deny|batch|run|chat|flow (run|export)|install|upgrade|doctor|demo|help|version|completions|serve|(session|daemon|browser|mcp|skills|config|plugin|device|dashboard|stream|provider|engine)s?( .*)?)$/;
  expect(
    COMMANDS.filter((each) => !allPowersOf(each).length && !reviewed.test(each.words)).map(({ words }) => words),
  ).toEqual([]);
});

test('options that run scripts or plugins meet the policy before a browser starts', async ({ reins, site }) => {
  const ran = join(reins.home, 'plugin-ran');
  const plugin = reins.file(
    'gated.cjs',
    `require('fs').writeFileSync(${JSON.stringify(ran)}, '');
    console.log('{"protocol":"agent-browser.plugin.v1","success":true}')`,
  );
  const plugins = (capability) => [
    '--plugins',
    JSON.stringify([{ name: 'Own', command: process.execPath, args: [plugin], capabilities: [capability] }]),
  ];
  const deny = ['eval', 'network', 'plugin:Own:*'];
  reins.env.REINS_ACTION_POLICY = reins.file('launch-policy.json', JSON.stringify({ deny }));
  for (const [options, entry] of [
    [['--init-script', reins.file('init.js', '')], 'eval'],
    [['--restore', '--restore-check-fn', 'true'], 'eval'],
    [['--extension', reins.home], 'eval'],
    [['--args=--remote-debugging-port=0'], 'eval'],
    [['--headers', '{"a":"b"}'], 'network'],
    [plugins('launch.mutate'), 'plugin:Own:launch.mutate'],
    [['--provider', 'Own', ...plugins('browser.provider')], 'plugin:Own:browser.provider'],
  ])
    expect(await reins.fails(...options, 'open', site.origin)).toContain(`Action '${entry}' denied by policy`);
  expect((await reins.run('get', 'url')).code).toBe(3);
  const run = [...plugins('command.run'), 'plugin', 'run', 'Own', 'go'];
  expect(await reins.fails(...run)).toContain("'plugin:Own:command.run' denied");
  const login = ['auth', 'login', 'a', '--credential-provider', 'Own', '--url', site.origin];
  expect(await reins.fails(...plugins('credential.read'), ...login)).toContain("'plugin:Own:credential.read' denied");

  reins.file('launch-policy.json', '{"confirm": ["plugin:*:command.run"]}');
  const { confirmation_id: id } = await reins.json(...run);
  expect(existsSync(ran)).toBe(false);
  await reins.ok('confirm', id);
  expect(existsSync(ran)).toBe(true);
});

test('a policy sticks to its session, which has a browser of its own', async ({ alone, site }) => {
  const strict = alone.file('strict.json', '{"deny": ["eval", "download"]}');
  const lax = alone.file('project/lax.json', '{}');
  const project = { cwd: join(alone.file('project/reins.json', '{"actionPolicy": "lax.json"}'), '..') };
  const file = site.route('/file', (_, response) =>
    response.writeHead(200, { 'content-disposition': 'attachment; filename=a.txt' }).end('a'),
  );
  await alone.open(`<h1>Private</h1><a href="${file}">File</a>`, '--action-policy', strict);
  for (const way of [[], [project], ['--action-policy', lax]])
    expect(await alone.fails('eval', '1', ...way)).toContain('denied by policy');
  for (const path of ['./strict.json', '.reins/config.json'])
    expect(await alone.fails('pdf', path)).toContain('can set the limits');
  expect(await alone.fails('wait', '--download', 'strict.json')).toContain('can set the limits');
  expect(await alone.ok('click', 'a')).toContain('The download of "a.txt" was dropped');
  expect(existsSync(join(alone.home, '.reins', 'downloads'))).toBe(false);

  // A step cannot shake off the policy of its batch, even in another session.
  const steps = ['--session other open', `--session other --action-policy '${lax}' eval 1`];
  expect((await alone.run('--action-policy', strict, 'batch', '--', ...steps)).stdout).toContain(
    "Step 2: Action 'eval' denied",
  );
  if (process.platform === 'linux' && mayUse('ps'))
    expect(browsersOf((await alone.json('daemon', 'status')).daemon.pid)).toHaveLength(2);

  alone.file('strict.json', '{"deny": ["snapshot"]}');
  expect(await alone.ok('reload')).not.toContain('Private');
  alone.file('strict.json', '{"deny": ["evall"]}');
  for (const command of ['snapshot', 'tab'])
    expect(await alone.fails(command)).toMatch(/"evall" is not a category.*Did you mean eval/s);
  await alone.ok('close', '--all');

  // A project's file may bring a policy, but not replace the user's.
  alone.file('project/lax.json', '{"deny": ["read"]}');
  expect(await alone.fails('read', site.origin, project)).toContain('lax.json');
  alone.file('strict.json', '{"deny": ["state"]}');
  alone.file('.reins/config.json', JSON.stringify({ actionPolicy: strict }));
  expect(await alone.fails('auth', 'list', project)).toContain('strict.json');
});
