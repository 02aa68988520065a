/** One request. It is filled in as the response comes; a redirect starts another. */
export interface NetworkRequest {
  url: string;
  method: string;
  /** In lower case, such as `document`, `script`, `xhr` or `fetch`. */
  resourceType: string;
  frameId: string | undefined;
  status?: number;
  mimeType?: string;
  failure?: string;
  /** The page or the browser gave it up. */
  cancelled?: boolean;
  body(): Promise<Buffer>;
}
