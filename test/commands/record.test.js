import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { needs } from '../support/needs.js';
import { picture } from '../support/pictures.js';
import { test } from '../support/reins.js';

const PAGE = `<body style="background:red; height:100vh" onclick="this.style.background = 'blue'">`;

function probe(path) {
  const options = ['-v', 'error', '-count_packets', '-show_streams', '-of', 'json', path];
  const [{ codec_name: codec, width, height, nb_read_packets: frames }] = JSON.parse(
    execFileSync('ffprobe', options),
  ).streams;
  return { codec, width, height, frames: Number(frames) };
}

function frameOf(path, number = 0) {
  const select = ['-vf', `select=eq(n\\,${number})`, '-frames:v', '1'];
  return picture(
    execFileSync('ffmpeg', ['-v', 'error', '-i', path, ...select, '-c:v', 'png', '-f', 'image2pipe', '-']),
  );
}

test(
  'a video shows what happened, with the pointer and a contact sheet',
  needs('ffmpeg', 'ffprobe'),
  async ({ reins, site }) => {
    const url = site.route('/page', PAGE);
    const started = await reins.json(
      'record',
      'start',
      'a 100%.webm',
      url,
      '--fps',
      '10',
      '--cursor',
      '--contact-sheet',
    );
    expect(started).toMatchObject({ started: true, fps: 10, cursor: true, contactSheet: true });
    expect(await reins.fails('record', 'start', 'b.webm')).toContain('already being recorded');
    await reins.ok('click', '--x', '600', '--y', '300');
    await reins.ok('screenshot');
    const { path, frames, contactSheetPath, contactSheetTimes } = await reins.json('record', 'stop');
    expect(probe(path)).toEqual({ codec: 'vp8', width: 1280, height: 720, frames });
    expect(frameOf(path).colour(603, 309)).toBe('f00');
    const last = frameOf(path, frames - 1);
    expect([last.colour(900, 300), last.colour(603, 309)]).toEqual(['00f', '000']);
    const sheet = picture(contactSheetPath);
    expect(contactSheetTimes[0]).toBe(0);
    expect(sheet.colour(100, 100)).toBe('f00');
    expect(sheet.boxOf('00f')).toBeDefined();
    expect(await reins.fails('record', 'stop')).toContain('Nothing is being recorded');
  },
);

test(
  'a recording follows the active tab, restarts, and is finished when its session closes',
  needs('ffmpeg', 'ffprobe'),
  async ({ reins, site }) => {
    await reins.open(PAGE);
    await reins.ok('record', 'start', 'one.mp4', '--fps', '10');
    await reins.ok('tab', 'new', site.route('/green', '<body style="background:lime">'));
    // The video samples the screen by the clock, so the new tab must be on show for a while.
    await reins.ok('wait', '3000');
    const { previous, path } = await reins.json('record', 'restart', 'two.mp4', '--fps', '5');
    expect(frameOf(previous.path).colour(9, 9)).toBe('f00');
    expect(frameOf(previous.path, previous.frames - 1).colour(9, 9)).toBe('0f0');
    await reins.ok('close');
    expect(probe(path).codec).toBe('h264');
    expect(frameOf(path).colour(9, 9)).toBe('0f0');
  },
);

test('without ffmpeg a video is refused before it starts, and frames can still be kept', async ({ reins }) => {
  await reins.open(PAGE);
  const withoutFfmpeg = { env: { PATH: reins.home } };
  expect(await reins.fails('record', 'start', 'c.webm', withoutFfmpeg)).toContain('needs ffmpeg');
  expect(existsSync(join(reins.home, 'c.webm'))).toBe(false);
  expect(await reins.fails('record', 'start', 'c.gif')).toContain('.webm or .mp4');
  expect(await reins.fails('record', '--fps', '6')).toContain('only for a video');
  expect(await reins.fails('record', 'frames')).toContain('No frames');

  await reins.ok('record', '--fps', '5', withoutFfmpeg);
  await reins.ok('click', 'body');
  const colours = async () =>
    (await reins.json('record', 'frames')).frames.map(({ path }) => picture(path).colour(9, 9));
  await expect.poll(colours).toEqual(['f00', '00f']);

  await reins.js('setInterval(() => document.body.textContent = Date.now(), 50)');
  const oldest = async () => picture((await reins.json('record', 'frames', 'ring')).frames[0].path).colour(600, 400);
  await expect.poll(oldest, { timeout: 60_000, interval: 2000 }).toBe('00f');
  expect((await reins.json('record', 'stop')).frames).toBe(30);
  const { frames } = await reins.json('record', 'frames', '--base64', '--limit', '1');
  const newest = (await reins.json('record', 'frames')).frames.at(-1);
  expect(frames.map(({ data }) => data)).toEqual([readFileSync(newest.path, 'base64')]);
});
