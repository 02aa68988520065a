// Every command and option of agent-browser that Reins takes over must get through the parser and its checks.
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/registry.ts';
import { parse } from '../../src/pipeline/command-line/parse.ts';
import { validate } from '../../src/pipeline/validate.ts';
import { resolveSettings } from '../../src/settings/resolve.ts';

const LINES = {
  navigation: `open; open a.test --wait-until networkidle; goto a.test; navigate a.test; back; forward; reload
    pushstate /next; close; close --all; quit; exit; frame #inner; frame main`,
  looking: `snapshot -i -c -u -d 2 -s main; snapshot --interactive --compact --urls --depth 2 --selector main
    snapshot --delta --full; get text p; get html p; get value input; get attr a href; get title; get url; get cdp-url
    get count li; get box p; get styles p; is visible p; is enabled input; is checked input
    eval 1; eval -b MQ==; eval --base64 MQ==; eval --stdin`,
  reading: `read; read a.test --raw; read a.test --require-md; read a.test --outline --filter x; read a.test --llms index
    read --llms full --timeout 500`,
  finding: `find role button click --name Go --exact; find text Go; find label Mail fill x; find placeholder Mail fill x
    find alt Logo hover; find title Help text; find testid agree check; find first li click; find last li click
    find nth 2 li click`,
  waiting: `wait p; wait 100; wait p --state hidden --timeout 100; wait --text Done; wait --url **/done
    wait --load load; wait --load domcontentloaded; wait --load networkidle; wait --fn true; wait --download
    wait --download out.zip`,
  acting: `click @e1; click a --new-tab; click a --human; dblclick p; focus input; hover a; type input x; fill input x
    type input x --clear --delay 10; press Enter; key Enter; keydown Shift; keyup Shift; keyboard type x
    keyboard inserttext x; select select a b; check input; uncheck input; scroll down; scroll left 50 --selector ul
    scrollintoview p; scrollinto p; drag li ul; drag li ul --human; upload input a.txt b.txt; download a out.zip
    highlight p; mouse move 1 2; mouse move 1 2 --duration 50 --steps 5 --seed 1; mouse down; mouse up right
    mouse wheel 10 -5; clipboard read; clipboard write x; clipboard copy; clipboard paste`,
  tabs: `tab; tab list; tab new; tab new --label docs a.test; tab t2; tab docs; tab close; tab close docs; window new
    dialog accept; dialog accept yes; dialog dismiss; dialog status`,
  emulation: `set viewport 800 600; set viewport 800 600 2; set device 'iPhone 14'; set geo 1.5 -2.5; set offline
    set offline off; set headers '{"A":"b"}'; set credentials ada pw; set media; set media dark reduced-motion
    addinitscript 'window.a = 1'; removeinitscript 1`,
  network: `network route /a; network route /a --abort --resource-type script,image; network unroute; network unroute /a
    network route /a --body {} --allow-origin https://a.test; network requests --clear; network request 1
    network requests --filter api --type xhr,fetch --method POST --status 2xx; network har start
    network har start --content all; network har start --content none; network har stop; network har stop out.har`,
  captures: `screenshot; screenshot out.png --full; screenshot p out.png; screenshot --annotate
    screenshot --if-changed --threshold 0.1; screenshot --screenshot-dir shots --screenshot-format jpeg --screenshot-quality 50
    pdf out.pdf; record start out.webm; record start out.mp4 a.test --fps 10 --cursor --contact-sheet
    record restart next.webm; record stop; diff snapshot; diff snapshot --baseline old.txt --selector main --compact
    diff screenshot --baseline old.png -o diff.png -t 0.2
    diff url a.test b.test --screenshot --wait-until networkidle --selector main`,
  debugging: `console; console --clear; errors; errors --clear; inspect; trace start; trace stop; trace stop out.json
    profiler start; profiler stop out.json; a11y; a11y a.test --tags wcag2a,wcag2aa --selector main; vitals; vitals a.test
    react tree; react inspect 3; react renders start; react renders stop --json; react suspense --only-dynamic
    webmcp list; webmcp invoke add --params {} --frame f --detach; webmcp result 1; webmcp cancel 1`,
  logins: `cookies; cookies get; cookies clear; cookies set a b; cookies set --curl request.txt
    cookies set a b --url https://a.test --domain a.test --path / --http-only --secure --same-site Lax --expires 2000000000
    storage local; storage local key; storage local set key x; storage local clear; storage session; storage session key
    storage session set key x; storage session clear; state save a.json; state load a.json; state list; state show a.json
    state rename a b; state clear; state clear a; state clear --all; state clean --older-than 7; profiles`,
  sessions: `session; session list; session id --scope worktree --prefix app; session info; connect 9222`,
  program: `batch 'get url' 'get title' --bail; batch --json --omit-command; mcp; mcp --tools core,network
    mcp call agent_browser_get_url {}; skills; skills list; skills get core --full; skills get core --ref commands
    skills get --all; skills path; skills path core; install; install --with-deps; upgrade; doctor --fix
    doctor --offline --quick; doctor --webgpu; --help; --version`,
};

const OPTIONS = `--session a; --namespace a; --session-name a; --restore; --restore a; --restore-save never
  --restore-check-url **/in; --restore-check-text In; --restore-check-fn true; --profile Default; --state a.json
  --headers '{"A":"b"}'; --executable-path chrome; --extension a --extension b; --init-script a.js --init-script b.js
  --enable react-devtools; --args --a,--b; --user-agent A; --proxy http://a.test; --proxy-bypass a.test
  --ignore-https-errors; --ca-cert a.pem; --no-ca-cert; --use-system-ca; --allow-file-access; --hide-scrollbars false
  --json; --debug; --annotate; --headed; --headed false; --webgpu; --no-webmcp; --cdp 9222; --cdp-headers '{"A":"b"}'
  --auto-connect; --color-scheme no-preference; --download-path here; --engine chrome; --idle-timeout 3m
  --no-auto-dialog; --pin-tab; --no-pin-tab; --input-mode human; --config a.json`;

const linesOf = (text) => text.split(/[;\n]/).map((line) => line.trim());

async function faultsIn(lines) {
  const caller = { cwd: import.meta.dirname, env: { HOME: import.meta.dirname, USERPROFILE: import.meta.dirname } };
  const faults = lines.map(async (line) => {
    try {
      const { command, input, options } = parse(split(line), COMMANDS);
      validate(command, input, caller);
      await resolveSettings({ ...options, config: undefined }, caller.cwd, caller.env);
      return [];
    } catch (error) {
      return `${line}: ${error.message}`;
    }
  });
  return (await Promise.all(faults)).flat();
}

test.each(Object.keys(LINES))('the commands for %s are known', async (area) => {
  expect(await faultsIn(linesOf(LINES[area]))).toEqual([]);
});

test('the global options are known, before and after a command', async () => {
  expect(
    await faultsIn(linesOf(OPTIONS).flatMap((option) => [`${option} open a.test`, `open a.test ${option}`])),
  ).toEqual([]);
});

test('an unknown command, option or value would be noticed', async () => {
  expect(await faultsIn(['teleport', 'open --sideways', 'set media sepia', '--input-mode psychic open'])).toHaveLength(
    4,
  );
});
