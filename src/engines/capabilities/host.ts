import type { PageDriver } from '../driver.ts';

/** A page of an attached browser, as far as it can be known without touching it. */
export interface OpenPage {
  id: string;
  url: string;
  title: string;
  /** A session has joined it. */
  isTaken: boolean;
}

/** Another program's line to the browser. Messages are the protocol's own text. */
export interface ProtocolChannel {
  send(message: string): void;
  close(): void;
}

export interface ProtocolClient {
  onMessage(message: string): void;
  onClose(): void;
}

export interface HostContextCapabilities {
  /** The pages that someone else opened. */
  openPages: {
    /** The endpoint is this one page, and can open no other. */
    solePageId: string | undefined;
    list(): Promise<OpenPage[]>;
    /** Which of `pages` the person is looking at. */
    front(pages: OpenPage[]): Promise<OpenPage | undefined>;
    /** Makes it a page of the context. One that the browser has put to sleep is woken. */
    join(id: string): Promise<PageDriver>;
    /** Lets go of a page, which stays open. */
    leave(page: PageDriver): Promise<void>;
  };
  /** The Chrome DevTools Protocol itself, confined to this context. */
  rawProtocol: {
    send(page: PageDriver, method: string, params: Record<string, unknown>): Promise<unknown>;
    /** To the browser, or with an id to that page. */
    connect(client: ProtocolClient, pageId?: string): Promise<ProtocolChannel>;
    /** Only where the browser has windows. */
    openDevTools(page: PageDriver): Promise<void>;
  };
}
