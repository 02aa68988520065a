// Decides when one client gets a frame. Only the newest ever waits, so a slow client costs no memory.

export interface Pacing {
  /** 0 for no cap. */
  maxFps?: number;
  pacing?: 'push' | 'ack';
}

export class Pacer<Frame extends { seq: number }> implements Disposable {
  readonly #write: (frame: Frame, written: () => void) => void;
  #maxFps = 0;
  #wantsAcks = false;
  #waiting: Frame | undefined;
  #unacknowledged: number | undefined;
  #isWriting = false;
  #sentAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;

  constructor(write: (frame: Frame, written: () => void) => void) {
    this.#write = write;
  }

  configure({ maxFps, pacing }: Pacing): void {
    this.#maxFps = maxFps ?? this.#maxFps;
    if (pacing) this.#wantsAcks = pacing === 'ack';
    if (!this.#wantsAcks) this.#unacknowledged = undefined;
    this.#flush();
  }

  offer(frame: Frame): void {
    this.#waiting = frame;
    this.#flush();
  }

  acknowledge(seq: number): void {
    if (this.#unacknowledged === undefined || seq < this.#unacknowledged) return;
    this.#unacknowledged = undefined;
    this.#flush();
  }

  #flush(): void {
    clearTimeout(this.#timer);
    const frame = this.#waiting;
    if (!frame || this.#isWriting || this.#unacknowledged !== undefined) return;
    const earlyMs = this.#maxFps ? this.#sentAt + 1000 / this.#maxFps - performance.now() : 0;
    if (earlyMs > 0) {
      this.#timer = setTimeout(() => this.#flush(), Math.ceil(earlyMs));
      return;
    }
    this.#waiting = undefined;
    this.#isWriting = true;
    this.#sentAt = performance.now();
    if (this.#wantsAcks) this.#unacknowledged = frame.seq;
    this.#write(frame, () => {
      this.#isWriting = false;
      this.#flush();
    });
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#waiting = undefined;
  }
}
