// Which frames a page has, and which CDP session owns each. A frame that moves between processes is reported by two
// sessions, in either order; this file does no I/O, so that tests can try every order.
import type { FrameInfo } from '../driver.ts';

interface Frame<Session> {
  info: FrameInfo;
  owner: Session;
}

export class FrameTree<Session> {
  readonly #frames = new Map<string, Frame<Session>>();
  #main: Frame<Session>;

  constructor(session: Session, mainId: string) {
    this.#main = { owner: session, info: { id: mainId, parentId: undefined, url: 'about:blank', documentId: '' } };
    this.#frames.set(mainId, this.#main);
  }

  get main(): FrameInfo {
    return this.#main.info;
  }

  all(): FrameInfo[] {
    return [...this.#frames.values()].map(({ info }) => info);
  }

  get(id: string): FrameInfo | undefined {
    return this.#frames.get(id)?.info;
  }

  ownerOf(id: string): Session | undefined {
    return this.#frames.get(id)?.owner;
  }

  /** A session reports a child frame in its own process: a new one, or one that has come back to it. */
  attached(session: Session, id: string, parentId: string): void {
    if (this.ownerOf(parentId) === session) this.claim(session, id, parentId);
  }

  /** From now on `session` owns the frame. In a page that was already open, the frame may be unknown until now. */
  claim(session: Session, id: string, parentId: string): void {
    const frame = this.#frames.get(id);
    if (frame?.owner === session || !this.#frames.has(parentId)) return;
    this.#removeChildren(id);
    this.#frames.set(id, {
      owner: session,
      info: { id, parentId, url: frame?.info.url ?? 'about:blank', documentId: '' },
    });
  }

  /** A new document. False if the report is a late one from a former owner. */
  committed(session: Session, info: FrameInfo): boolean {
    const isMain = !info.parentId && session === this.#main.owner;
    const frame = isMain ? this.#main : this.#frames.get(info.id);
    if (frame?.owner !== session) return false;
    if (frame.info.documentId && frame.info.documentId !== info.documentId) this.#removeChildren(frame.info.id);
    if (frame.info.id !== info.id) {
      this.#frames.delete(frame.info.id);
      this.#frames.set(info.id, frame);
    }
    frame.info = { ...info, parentId: frame.info.parentId };
    return true;
  }

  movedWithinDocument(session: Session, id: string, url: string): void {
    const frame = this.#frames.get(id);
    if (frame?.owner === session) frame.info = { ...frame.info, url };
  }

  /** A swap only moves the frame to another process, whose session will claim it. */
  detached(session: Session, id: string, reason: 'remove' | 'swap'): void {
    const frame = this.#frames.get(id);
    if (!frame?.info.parentId || reason === 'swap') return;
    if (session !== frame.owner && session !== this.ownerOf(frame.info.parentId)) return;
    this.#removeChildren(id);
    this.#frames.delete(id);
  }

  /** The session's frame falls back to its parent's session, which will report it as removed or as navigated. */
  sessionEnded(session: Session, id: string): void {
    const parentId = this.get(id)?.parentId;
    const newOwner = parentId === undefined ? undefined : this.ownerOf(parentId);
    if (parentId && newOwner !== undefined && this.ownerOf(id) === session) this.claim(newOwner, id, parentId);
  }

  #removeChildren(parentId: string): void {
    for (const { info } of [...this.#frames.values()]) {
      if (info.parentId !== parentId) continue;
      this.#removeChildren(info.id);
      this.#frames.delete(info.id);
    }
  }
}
