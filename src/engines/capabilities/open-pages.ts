/** A page of an attached browser, as far as it can be known without touching it. */
export interface OpenPage {
  id: string;
  url: string;
  title: string;
  /** A session has joined it. */
  isTaken: boolean;
}
