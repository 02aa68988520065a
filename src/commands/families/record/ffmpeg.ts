import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { ignore, ReinsError, systemCodeOf } from '../../../base/errors.ts';
import type { Environment } from '../../../base/home.ts';

const HINT =
  'Install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`. `reins record --fps 2` keeps frames without it.';

/** One run of the ffmpeg on the caller's PATH. */
export class Ffmpeg {
  /** Its standard input, then `pipe:3`. */
  readonly inputs: [Writable, Writable];
  /** Gives what it printed, and rejects if it failed. */
  readonly finished: Promise<string>;

  constructor(args: string[], env: Environment) {
    const child = spawn('ffmpeg', ['-hide_banner', '-loglevel', 'error', ...args], {
      env,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      windowsHide: true,
    });
    const printed = Promise.all([text(child.stdout), text(child.stderr)]).catch(() => ['', '']);
    this.inputs = [child.stdin, child.stdio[3] as Writable];
    // A broken pipe shows as ffmpeg's own failure.
    for (const input of this.inputs) input.on('error', ignore);
    this.finished = new Promise((resolve, reject) => {
      child.on('error', (cause) => {
        const problem = systemCodeOf(cause) === 'ENOENT' ? 'it is not on PATH' : cause.message;
        reject(new ReinsError('unsupported', `Recording a video needs ffmpeg, but ${problem}.`, { hint: HINT, cause }));
      });
      child.on('exit', async (code, signal) => {
        const [output = '', complaints = ''] = await printed;
        this.inputs[1].destroy();
        const reason = complaints.trim().split('\n').slice(-3).join(' ') || signal || `exit code ${code}`;
        if (code === 0) resolve(output);
        else reject(new ReinsError('failed', `ffmpeg failed: ${reason}`));
      });
    });
    this.finished.catch(ignore);
  }
}

const ENCODERS: Record<string, Record<string, string>> = {
  '.webm': {
    libvpx: '-deadline realtime -cpu-used 8 -crf 8 -qmax 40 -b:v 2M',
    'libvpx-vp9': '-deadline realtime -cpu-used 8 -crf 30 -b:v 0',
  },
  '.mp4': { libx264: '-preset ultrafast -crf 23', libopenh264: '-b:v 2M', mpeg4: '-q:v 3' },
};

/** The options of the best encoder that this ffmpeg has for the kind of file. */
export async function encoderFor(extension: string, env: Environment): Promise<string[]> {
  const present = (await new Ffmpeg(['-encoders'], env).finished).split(/\s+/);
  const candidates = Object.entries(ENCODERS[extension] ?? {});
  const [name, options] = candidates.find(([candidate]) => present.includes(candidate)) ?? [];
  if (name && options) return ['-c:v', name, ...options.split(' ')];
  throw new ReinsError('unsupported', `This ffmpeg cannot write ${extension} files.`, {
    hint: `It needs one of these encoders: ${candidates.map(([candidate]) => candidate).join(', ')}.`,
  });
}
