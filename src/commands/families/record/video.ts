import { once } from 'node:events';
import { ignore } from '../../../base/errors.ts';
import type { Environment } from '../../../base/home.ts';
import type { ScreencastFrame } from '../../../engines/capabilities.ts';
import type { Page } from '../../../page/page.ts';
import type { Draft } from '../../../store/draft.ts';
import { ContactSheet } from './contact-sheet.ts';
import { cursorLayer } from './cursor.ts';
import { Ffmpeg } from './ffmpeg.ts';

/** Past this many pictures that wait for a slow encoder, the last one is held for longer instead. */
const MOST_WAITING = 200;
const BUFFERED_BYTES = 8 << 20;
/** After the machine has slept, the video goes on without that time. */
const LONGEST_GAP_S = 10;

export interface VideoOptions {
  path: string;
  fps: number;
  cursor: boolean;
  contactSheet: boolean;
  encoder: string[];
  env: Environment;
}

interface QueuedFrame {
  jpeg: Buffer;
  layer: Buffer | undefined;
  /** For how many more frames it is shown. */
  repeats: number;
}

/** A video at a steady rate. The browser sends a frame only on a change, so each is repeated until the next. */
export class Video {
  readonly path: string;
  /** Settles once the file is in its place, or early if ffmpeg fails. */
  readonly finished: Promise<void>;
  readonly #options: VideoOptions;
  readonly #size: { width: number; height: number };
  readonly #ffmpeg: Ffmpeg;
  readonly #sheet: ContactSheet | undefined;
  readonly #waiting: QueuedFrame[] = [];
  #writing: Promise<void> | undefined;
  #cursor: { key: string; layer: Buffer } | undefined;
  #started = performance.now();
  #frames = 0;

  constructor(options: VideoOptions, first: ScreencastFrame, draft: Draft) {
    const { path, fps, cursor, contactSheet, encoder, env } = options;
    const even = (length: number) => 2 * Math.ceil(length / 2);
    this.#options = options;
    this.#size = { width: even(first.deviceWidth), height: even(first.deviceHeight) };
    this.#sheet = contactSheet ? new ContactSheet() : undefined;
    const size = `${this.#size.width}:${this.#size.height}`;
    // A tab of another size is fitted in, at the top left.
    const fit = `scale=${size}:force_original_aspect_ratio=decrease,pad=${size}:0:0:gray,setsar=1`;
    const input = (codec: string, pipe: number) =>
      `-f image2pipe -probesize 32 -framerate ${fps} -c:v ${codec} -i pipe:${pipe}`.split(' ');
    const inputs = [...input('mjpeg', 0), ...(cursor ? input('png', 3) : [])];
    const filter = cursor ? `[0]${fit}[page];[page][1]overlay` : fit;
    const output = [...encoder, '-pix_fmt', 'yuv420p', '-y', `file:${draft.path}`];
    this.#ffmpeg = new Ffmpeg([...inputs, '-filter_complex', filter, ...output], env);
    this.path = path;
    this.finished = this.#ffmpeg.finished.then(draft.finish).finally(draft[Symbol.asyncDispose]);
    this.finished.catch(ignore);
  }

  /** Shows `frame` up to the present, and for `atLeast` frames. */
  add(frame: ScreencastFrame, page: Page | undefined, atLeast = 0): void {
    const { fps, cursor } = this.#options;
    const due = Math.ceil(((performance.now() - this.#started) * fps) / 1000) - this.#frames;
    const repeats = Math.max(atLeast, Math.min(due, LONGEST_GAP_S * fps));
    if (repeats <= 0) return;
    if (due > repeats) this.#started += (1000 * (due - repeats)) / fps;
    const { jpeg } = frame;
    this.#sheet?.offer({ jpeg, seconds: Math.round((100 * this.#frames) / fps) / 100 });
    this.#frames += repeats;
    const layer = cursor ? this.#layerFor(frame, page) : undefined;
    const last = this.#waiting.at(-1);
    const isFull = this.#waiting.length >= MOST_WAITING && !atLeast;
    if (last && (isFull || (last.jpeg === jpeg && last.layer === layer))) last.repeats += repeats;
    else this.#waiting.push({ jpeg, layer, repeats });
    this.#writing ??= this.#write().catch(ignore);
  }

  #layerFor({ deviceWidth, deviceHeight, pageScaleFactor }: ScreencastFrame, page: Page | undefined): Buffer {
    const { width, height } = this.#size;
    const { pointer = { x: 0, y: 0 }, buttons } = page?.held ?? {};
    const scale = pageScaleFactor * Math.min(width / deviceWidth, height / deviceHeight);
    const [tip, isPressed] = [{ x: pointer.x * scale, y: pointer.y * scale }, Boolean(buttons?.size)];
    const key = JSON.stringify([tip, isPressed]);
    if (this.#cursor?.key !== key) this.#cursor = { key, layer: cursorLayer(width, height, tip, isPressed) };
    return this.#cursor.layer;
  }

  async #write(): Promise<void> {
    const [pictures, layers] = this.#ffmpeg.inputs;
    // Lets the caller store this promise before it can end.
    await Promise.resolve();
    for (let queued = this.#waiting[0]; queued; queued = this.#waiting[0]) {
      if (--queued.repeats === 0) this.#waiting.shift();
      // ffmpeg reads its inputs in an order of its own, so waiting on both could stall it.
      if (queued.layer) layers.write(queued.layer);
      if (!pictures.write(queued.jpeg) && pictures.writableLength > BUFFERED_BYTES) await once(pictures, 'drain');
    }
    this.#writing = undefined;
  }

  async finish(): Promise<{ frames: number; contactSheetPath?: string; contactSheetTimes?: number[] }> {
    const { path, env } = this.#options;
    await Promise.race([this.#writing, this.finished]);
    for (const input of this.#ffmpeg.inputs) input.end();
    await this.finished;
    if (!this.#sheet) return { frames: this.#frames };
    const contactSheetPath = path.replace(/\.\w+$/, '.contact-sheet.png');
    const contactSheetTimes = await this.#sheet.save(contactSheetPath, this.#size.width / this.#size.height, env);
    return { frames: this.#frames, contactSheetPath, contactSheetTimes };
  }
}
