import { setTimeout } from 'node:timers/promises';
import { ignore, ReinsError } from '../../../base/errors.ts';
import type { Operation } from '../../../base/operation.ts';
import type { ScreencastFrame } from '../../../engines/capabilities.ts';
import type { Page } from '../../../page/page.ts';
import { startDraft } from '../../../store/draft.ts';
import { FrameSource } from './frame-source.ts';
import { Video, type VideoOptions } from './video.ts';

const RING_SIZE = 30;
/** `stop` waits this long, since the last frame may still be on its way. */
const LAST_FRAME_MS = 150;

export type Stopped = Awaited<ReturnType<Video['finish']>> & { path?: string; capturedFrames: number; fps: number };

/** Samples a tab's picture at a steady rate, and feeds a video or, without one, a ring of frames. */
export class Recording {
  readonly fps: number;
  readonly path: string | undefined;
  /** The last frames that differed from the one before, oldest first. */
  readonly ring: ScreencastFrame[] = [];
  readonly #source: FrameSource;
  readonly #video: Video | undefined;
  readonly #timer: NodeJS.Timeout;

  private constructor(source: FrameSource, fps: number, video: Video | undefined) {
    this.fps = fps;
    this.#source = source;
    this.path = video?.path;
    this.#video = video;
    this.#timer = setInterval(() => this.#tick(), 1000 / this.fps).unref();
    this.#tick(1);
  }

  static async start(op: Operation, choose: () => Page | undefined, options: VideoOptions | { fps: number }) {
    const source = new FrameSource(choose);
    try {
      op.waitingFor = "the tab's first frame";
      await op.race(source.follow());
      const first = await op.poll(async () => source.frame);
      op.waitingFor = '';
      if (!first) throw new ReinsError('failed', 'The tab sent no frame.');
      const video = 'path' in options ? new Video(options, first, await startDraft(options.path)) : undefined;
      return new Recording(source, options.fps, video);
    } catch (error) {
      source[Symbol.dispose]();
      throw error;
    }
  }

  /** Calls `listener` if the video breaks off by itself. */
  onFailure(listener: (error: unknown) => void): void {
    this.#video?.finished.catch((error: unknown) => {
      this.#halt();
      listener(error);
    });
  }

  #tick(atLeast = 0): void {
    const { frame, page } = this.#source;
    if (frame && this.#video) this.#video.add(frame, page, atLeast);
    else if (frame && frame !== this.ring.at(-1) && this.ring.push(frame) > RING_SIZE) this.ring.shift();
    this.#source.follow().catch(ignore);
  }

  #halt(): void {
    clearInterval(this.#timer);
    this.#source[Symbol.dispose]();
  }

  /** Takes no deadline, since a caller who leaves must not cut the file short. */
  async stop(): Promise<Stopped> {
    await setTimeout(LAST_FRAME_MS);
    this.#tick(1);
    this.#halt();
    const written = (await this.#video?.finish()) ?? { frames: this.ring.length };
    return { path: this.path, capturedFrames: this.#source.capturedFrames, fps: this.fps, ...written };
  }
}
