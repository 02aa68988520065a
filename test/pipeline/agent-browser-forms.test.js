// Forms that scripts written for agent-browser use, beside those that test/commands/surface.test.js lists.
import { expect } from 'vitest';
import { test } from '../support/reins.js';

test('unquoted words are joined, and `fill` without a text clears', async ({ reins }) => {
  await reins.open('<input id=a><input id=b>');
  await reins.ok('fill', '#a', 'two', 'words');
  await reins.ok('type', '#a', ' and', 'more');
  await reins.ok('keyboard', 'type', ' by', 'key');
  await reins.ok('fill', '#b', '--stdin', { stdin: 'piped' });
  expect(await reins.js('[a.value, b.value]')).toEqual(['two words and more by key', 'piped']);
  await reins.ok('fill', '#a');
  expect(await reins.js('a.value')).toBe('');
  for (const words of [['type', '#a'], ['fill'], ['click', '#a', '#b'], ['fill', '#a', '--set', '#b=x']])
    expect((await reins.run(...words)).code, words.join(' ')).toBe(2);
});

test('older spellings of options, and a snapshot of one element', async ({ reins }) => {
  await reins.open('<button>Outside</button><nav><a href="/">Inside</a></nav>');
  const scoped = await reins.ok('snapshot', 'nav', '-C');
  expect([scoped.includes('Inside'), scoped.includes('Outside')]).toEqual([true, false]);
  expect((await reins.run('snapshot', 'nav', '-s', 'button')).code).toBe(2);
  await reins.ok('cookies', 'set', 'sid', '7', '--httpOnly', '--sameSite', 'Strict');
  expect((await reins.json('cookies')).cookies).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);
  expect(await reins.fails('cookies', 'set', 'sid', '7', '--httpOnli')).toContain('has no option --httpOnli');
  expect(await reins.json('open')).toMatchObject({ launched: true });
});

test('`tab --url` switches to the one tab at an address', async ({ reins, site }) => {
  await reins.ok('open', site.route('/app/settings', '<title>Settings</title>'));
  await reins.ok('tab', 'new', site.route('/app/inbox', '<title>Inbox</title>'));
  expect(await reins.fails('tab', '--url', '*/app/*')).toContain('2 tabs are at');
  expect((await reins.run('tab', '--url', '*outbox*')).code).toBe(3);
  expect(await reins.ok('get', 'title')).toBe('Inbox\n');
  expect(await reins.ok('tab', '--url', '*settings*')).toContain('Tab t1: Settings');
});

test('a data: address keeps its line breaks', async ({ reins }) => {
  await reins.ok('open', 'data:text/html,<script>// note\r\nwindow.ran = "a\tb"</script>');
  expect(await reins.js('window.ran')).toBe('a\tb');
  await reins.ok('open', `data:text/html;base64,${btoa('<title>Wrapped</title>').replace(/.{8}/g, '$&\n')}`);
  expect(await reins.ok('get', 'title')).toBe('Wrapped\n');
});

test('a name may be in any script, but is never a path', async ({ reins, site }) => {
  const url = site.route(
    '/',
    '<script>document.title = localStorage.seen ?? "New"; localStorage.seen = "Seen"</script>',
  );
  const session = ['--session', '日本語-हिन्दी'];
  for (const title of ['New', 'Seen']) {
    expect((await reins.json(...session, '--restore', '--json', 'open', url)).title).toBe(title);
    await reins.ok(...session, 'close');
  }
  await reins.ok('auth', 'save', 'café', '--url', url, '--username', 'ada', '--password-stdin', { stdin: 'word' });
  expect(await reins.ok('auth', 'list')).toContain('café');
  for (const name of ['../up', '.hidden', 'a b', '𠀀'.repeat(64)])
    expect((await reins.run('--session', name, 'session')).code, name).toBe(2);
});

test("the references of agent-browser's skill lead to the manual", async ({ reins }) => {
  expect(await reins.ok('skills', 'get', 'core', '--ref', 'commands')).toContain('reins snapshot');
  const names = `authentication snapshot-refs session-management proxy-support trust-boundaries video-recording
    profiling streaming webgpu`.split(/\s+/);
  const { skills } = await reins.json('skills', 'get', 'core', ...names.flatMap((name) => ['--ref', name]));
  expect(skills[0].files).toHaveLength(names.length);
  expect(await reins.fails('skills', 'get', 'reins', '--ref', 'commands')).toContain('no reference');
});

test('`dashboard start --allowed-origins` names the reverse proxy', async ({ alone }) => {
  const { url } = await alone.json('dashboard', 'start', '--allowed-origins', 'https://dashboard.test');
  await alone.ok('dashboard', 'stop');
  expect(url).toMatch(/^https:\/\/dashboard\.test\/#token=/);
  expect(await alone.fails('dashboard', '--allowed-origins=https://a.test,https://b.test')).toContain('one origin');
});
