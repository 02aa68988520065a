import { extname, join } from 'node:path';
import { arg, type ValuesOf } from '../../../base/argument.ts';
import { messageOf, ReinsError } from '../../../base/errors.ts';
import { Operation } from '../../../base/operation.ts';
import { stateOf } from '../../../base/state.ts';
import { count, quote } from '../../../base/text.ts';
import { ACTS_ON_TAB, command, type SessionContext, type TabContext } from '../../../pipeline/command.ts';
import type { Session } from '../../../session/session.ts';
import { writePrivate } from '../../../store/files.ts';
import { openWithoutView } from '../../shared/navigate.ts';
import { newOutputPath } from '../../shared/output-path.ts';
import type { Recording, Stopped } from './recording.ts';

const VIDEO_FPS = 30;
const RING_FPS = { usual: 2, most: 5 };
const SAVING_LIMIT_MS = 120_000;
const CLOSING_LIMIT_MS = 10_000;

const recorderOf = stateOf((session: Session) => {
  const state: { running?: Recording; last?: Recording; isStarting?: boolean } = {};
  session.onClose(async () => {
    using op = new Operation(CLOSING_LIMIT_MS);
    if (state.running) await op.race(state.running.stop());
  });
  return state;
});

const ARGS = {
  path: arg.path('A .webm or .mp4 file; without one, the last 30 frames are kept for `record frames`').optional(),
  url: arg.url('Open this page first').optional(),
};
const FLAGS = {
  fps: arg
    .integer('Frames a second: 30 by default, or without a path 2, and then at most 5', { min: 1, max: 60 })
    .optional(),
  cursor: arg.flag('Draw the pointer in the video'),
  contactSheet: arg.flag("Also save up to 12 of the video's frames as one picture"),
};

type Wanted = ValuesOf<typeof ARGS & typeof FLAGS>;

/** Everything that can be refused is refused here, before a page is opened or a recording ended. */
async function planFor({ path, fps, cursor, contactSheet }: Wanted, { op, caller: { env } }: TabContext) {
  if (path === undefined) {
    const forVideo = (cursor && '--cursor') || (contactSheet && '--contact-sheet');
    const refused = (fps ?? 0) > RING_FPS.most ? `An --fps above ${RING_FPS.most}` : forVideo;
    if (!refused) return { fps: fps ?? RING_FPS.usual };
    throw new ReinsError('usage', `${refused} is only for a video.`, { hint: 'Give a path, such as demo.webm.' });
  }
  const extension = extname(path).toLowerCase();
  if (extension !== '.webm' && extension !== '.mp4') {
    throw new ReinsError('usage', `${quote(path)} is not the name of a .webm or .mp4 file.`, {
      hint: '`record` takes one of: start, restart, stop, frames.',
    });
  }
  const encoder = await op.race((await import('./ffmpeg.ts')).encoderFor(extension, env));
  return { path, fps: fps ?? VIDEO_FPS, cursor, contactSheet, encoder, env };
}

async function stopRecording({ op, session }: SessionContext, running: Recording): Promise<Stopped> {
  recorderOf(session).running = undefined;
  session.isRecording = false;
  op.waitingFor = 'ffmpeg, which goes on writing the video';
  const stopped = await op.race(running.stop());
  op.waitingFor = '';
  return stopped;
}

async function startRecording(wanted: Wanted, context: TabContext, mayReplace: boolean) {
  const { op, session, settings, tab } = context;
  const plan = await planFor(wanted, context);
  const state = recorderOf(session);
  if (state.isStarting || (state.running && !mayReplace)) {
    throw new ReinsError('failed', 'This session is already being recorded.', {
      hint: 'Run `reins record stop`, or `reins record restart PATH`.',
    });
  }
  state.isStarting = true;
  try {
    const previous = state.running && (await stopRecording(context, state.running));
    if (wanted.url) await openWithoutView(context, wanted.url, undefined);
    const { Recording } = await import('./recording.ts');
    const choose = () => (settings.tab === undefined ? session.active : session.tabs.get(tab.id))?.page;
    const recording = await Recording.start(op, choose, plan);
    state.running = state.last = recording;
    session.isRecording = true;
    recording.onFailure((error) => {
      if (state.running !== recording) return;
      state.running = undefined;
      session.isRecording = false;
      session.notify({ type: 'recordingFailed', reason: messageOf(error) });
    });
    const { path, cursor, contactSheet } = wanted;
    return { started: true, path, fps: plan.fps, cursor, contactSheet, previous };
  } finally {
    state.isStarting = false;
  }
}

function renderStopped({ path, frames, fps, contactSheetPath, contactSheetTimes = [] }: Stopped): string {
  if (!path) return `✓ Stopped; \`reins record frames\` gives the last ${count(frames, 'frame')}`;
  const sheet = contactSheetPath && `\n  The frames at ${contactSheetTimes.join(', ')} s are in ${contactSheetPath}`;
  return `✓ Recording saved to ${path} (${(frames / fps).toFixed(1)} s)${sheet ?? ''}`;
}

const starter = (words: string, summary: string, examples: string[], aliases?: string[]) =>
  command({
    words,
    aliases,
    summary,
    details: 'It follows the active tab, or stays on the one that --tab names. A video needs ffmpeg.',
    examples,
    args: ARGS,
    flags: FLAGS,
    ...ACTS_ON_TAB,
    starts: true,
    policy: { of: ({ url }) => (url ? ['snapshot', 'navigate'] : ['snapshot']), all: ['snapshot', 'navigate'] },
    profiles: ['debug'],
    policyNames: [words.replace('record ', 'recording_')],
    needs: ['screencast'],
    reach: 'machine',
    run: (wanted, context) => startRecording(wanted, context, words === 'record restart'),
    render: ({ path, fps, previous }) =>
      (previous ? `${renderStopped(previous)}\n` : '') +
      (path
        ? `✓ Recording to ${path}; \`reins record stop\` finishes it`
        : `✓ Keeping up to ${count(fps, 'frame')} a second; \`reins record frames\` gives them`),
  });

const ON_SESSION = { scope: 'session', reach: 'machine', effect: 'read', duringDialog: 'run' } as const;

const stop = command({
  words: 'record stop',
  summary: 'End the recording and finish its file',
  examples: ['record stop'],
  ...ON_SESSION,
  policy: ['snapshot'],
  profiles: ['debug'],
  policyNames: ['recording_stop'],
  deadlineMs: (_, { timeout }) => Math.max(timeout, SAVING_LIMIT_MS),
  async run(_, context) {
    const { running } = recorderOf(context.session);
    if (running) return stopRecording(context, running);
    throw new ReinsError('failed', 'Nothing is being recorded.', { hint: 'Start with `reins record start PATH`.' });
  },
  render: renderStopped,
});

interface GivenFrame {
  timestamp: number;
  path?: string;
  data?: string;
  encoding?: 'base64';
  format: 'jpeg';
}

const frames = command({
  words: 'record frames',
  summary: 'Give the last frames of a recording that has no path, oldest first',
  details: 'A frame is kept only if it differs from the one before.',
  examples: ['record frames', 'record frames ./frames --limit 5'],
  args: { folder: arg.path('Where to save them; by default a new folder in ~/.reins/recordings').optional() },
  flags: {
    limit: arg.integer('Only the last so many', { min: 1 }).optional(),
    base64: arg.flag('Give them in the reply, as base64, in place of files'),
  },
  ...ON_SESSION,
  policy: ['snapshot'],
  profiles: ['debug'],
  async run({ folder: given, limit, base64 }, context) {
    if (given !== undefined && base64) throw new ReinsError('usage', 'Give either a folder or --base64, not both.');
    const { last, running } = recorderOf(context.session);
    if (!last || last.path)
      throw new ReinsError('failed', 'No frames are being kept.', { hint: 'Start with `reins record --fps 2`.' });
    const folder = given ?? newOutputPath(context, 'recording', 'frames');
    const saved = last.ring.slice(limit && -limit).map(async ({ jpeg, timestamp }): Promise<GivenFrame> => {
      if (base64) return { timestamp, data: jpeg.toString('base64'), encoding: 'base64', format: 'jpeg' };
      const path = join(folder, `frame-${timestamp}.jpg`);
      await writePrivate(path, jpeg);
      return { timestamp, path, format: 'jpeg' };
    });
    return { frames: await Promise.all(saved), fps: last.fps, recording: running === last };
  },
  render: ({ frames: all }) =>
    all
      .map(
        ({ timestamp, path, data }) =>
          data ?? `${((timestamp - (all[0]?.timestamp ?? 0)) / 1000).toFixed(1)} s  ${path}`,
      )
      .join('\n'),
});

export const recording = {
  recordStart: starter(
    'record start',
    'Record the tab as a video, or keep its last frames',
    ['record start demo.webm', 'record start demo.mp4 example.com --cursor', 'record --fps 2'],
    ['record'],
  ),
  recordRestart: starter('record restart', 'Finish the recording and start another', ['record restart take2.webm']),
  recordStop: stop,
  recordFrames: frames,
};
