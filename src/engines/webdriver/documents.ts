// A window's frames and their documents, as far as they have been visited. Use it only inside `session.exclusively`.
import { hasCode, ignore } from '../../base/errors.ts';
import type { ElementId } from '../../inpage/protocol.ts';
import type { FrameInfo, PageScripts } from '../driver.ts';
import { agentFailure, documentGone } from '../errors.ts';
import {
  type Answer,
  BRIDGE,
  type Call,
  callScript,
  installScript,
  MISSING,
  readAnswer,
  STATUS_SCRIPT,
  type Status,
} from './bridge.ts';
import { type ElementReference, idOfElement, isKind } from './client.ts';
import type { WebDriverSession } from './session.ts';

const MOST_FRAMES = 30;
const FRAME_GONE = ['no such frame', 'stale element reference', 'no such element'];

/** Drivers have no one error for a document that unloads under a script. */
export const isDocumentLoss = (error: unknown) =>
  isKind(error, ...FRAME_GONE) ||
  (isKind(error, 'javascript error', 'script timeout', 'timeout', 'unknown error', 'aborted by navigation') &&
    /unload|navigat|context/i.test(error.kind + error.detail));

interface Frame {
  info: FrameInfo;
  path: ElementReference[];
  /** How many frames it had when they were last looked for. */
  children: number;
  /** The calls whose outcomes have arrived, which the bridge may now forget. */
  collected: number[];
  focusedAt: number;
}

export class Documents {
  /** The frame that keys are meant for. */
  focused = '';
  readonly #session: WebDriverSession;
  readonly #window: string;
  readonly #scripts: PageScripts;
  readonly #onStatus: (frame: FrameInfo, status: Status) => void;
  readonly #frames = new Map<string, Frame>();

  constructor(
    session: WebDriverSession,
    window: string,
    scripts: PageScripts,
    onStatus: (frame: FrameInfo, status: Status) => void,
  ) {
    this.#session = session;
    this.#window = window;
    this.#scripts = scripts;
    this.#onStatus = onStatus;
    this.#add(window, undefined, []);
  }

  #add(id: string, parentId: string | undefined, path: ElementReference[]): void {
    const info = { id, parentId, url: 'about:blank', documentId: '' };
    this.#frames.set(id, { info, path, children: 0, collected: [], focusedAt: 0 });
  }

  #get(id: string): Frame {
    const frame = this.#frames.get(id);
    if (!frame) throw documentGone();
    return frame;
  }

  #dropChildren(id: string): void {
    for (const { info } of this.#frames.values()) if (info.parentId === id) this.#drop(info.id);
  }

  #drop(id: string): void {
    this.#dropChildren(id);
    this.#frames.delete(id);
  }

  get main(): FrameInfo {
    return this.#get(this.#window).info;
  }

  all(): FrameInfo[] {
    return [...this.#frames.values()].map(({ info }) => info);
  }

  /** Makes it the frame that commands go to. */
  async enter(id: string): Promise<void> {
    const { path, info } = this.#get(id);
    try {
      await this.#session.switchTo(this.#window, path);
    } catch (error) {
      if (!isKind(error, ...FRAME_GONE) || !info.parentId) throw error;
      this.#drop(id);
      throw documentGone(error);
    }
  }

  /** Visiting a frame gives it the keyboard, so that is handed back before anything is typed. */
  async enterFocused(): Promise<void> {
    const id = this.#frames.has(this.focused) ? this.focused : this.#window;
    await this.enter(id);
    if (this.#frames.size > 1) await this.#session.execute('window.focus()');
  }

  async #read(id: string, json: string): Promise<Answer> {
    const answer = readAnswer(json === MISSING ? await this.#session.execute(installScript(this.#scripts)) : json);
    const { url, documentId } = answer.status;
    const frame = this.#get(id);
    const before = frame.info;
    if (before.documentId !== documentId) {
      this.#dropChildren(id);
      frame.children = 0;
    }
    if (answer.status.focusedAt > frame.focusedAt) {
      frame.focusedAt = answer.status.focusedAt;
      if (frame.focusedAt >= (this.#frames.get(this.focused)?.focusedAt ?? 0)) this.focused = id;
    }
    frame.info = { ...before, url, documentId };
    this.#onStatus(frame.info, answer.status);
    return answer;
  }

  /** Undefined if a dialog cut the script short. */
  async status(id = this.#window): Promise<Status | undefined> {
    await this.enter(id);
    const json = await this.#session.execute<string | null>(STATUS_SCRIPT);
    return json ? (await this.#read(id, json)).status : undefined;
  }

  /** Undefined while the call is still running, or waiting behind a dialog. */
  async call(id: string, call: Call): Promise<Answer['outcome']> {
    await this.enter(id);
    const { collected } = this.#get(id);
    const script = callScript(call, collected.splice(0));
    const json = await this.#session.send<string | null>('POST', '/execute/async', { script, args: [] });
    if (!json) return undefined;
    const { status, outcome } = await this.#read(id, json);
    if (status.documentId !== call.documentId) throw documentGone();
    if (outcome) collected.push(call.callId);
    return outcome;
  }

  /** `script` is a function's body, which has the element as `node`. */
  async element(frame: FrameInfo, id: ElementId, script: string): Promise<ElementReference | null> {
    await this.enter(frame.id);
    const found = await this.#session.execute<ElementReference | null | 'gone' | 'moved'>(`
      if (${BRIDGE}?.documentId !== "${frame.documentId}") return "moved";
      let node;
      try { node = ${BRIDGE}.agent.node(${id}) } catch { return "gone" }
      ${script}`);
    if (found === 'moved') throw documentGone();
    if (found === 'gone') throw agentFailure('ElementGone');
    return found;
  }

  /** The frame inside one of a frame's elements. */
  async inside(parentId: string, element: ElementReference): Promise<FrameInfo | undefined> {
    const id = `${parentId}/${idOfElement(element)}`;
    if (!this.#frames.has(id)) this.#add(id, parentId, [...this.#get(parentId).path, element]);
    await this.status(id).catch((error: unknown) => {
      this.#drop(id);
      if (!isDocumentLoss(error) && !hasCode(error, 'document_gone')) throw error;
    });
    return this.#frames.get(id)?.info;
  }

  /** Visits a frame's own frames if their number has changed. */
  async discover(id: string, count: number): Promise<void> {
    const frame = this.#get(id);
    if (frame.children === count) return;
    frame.children = count;
    await this.enter(id);
    const script = `return Array.prototype.slice.call(document.querySelectorAll("iframe, frame"), 0, ${MOST_FRAMES})`;
    for (const element of (await this.#session.execute<ElementReference[] | null>(script)) ?? [])
      await this.inside(id, element).catch(ignore);
  }
}
