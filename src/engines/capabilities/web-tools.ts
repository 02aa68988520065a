/** A tool that a page offers to agents through WebMCP. */
export interface WebTool {
  name: string;
  description: string;
  inputSchema?: unknown;
  annotations?: object;
  frameId: string;
}

export interface WebToolOutcome {
  status: 'completed' | 'canceled' | 'failed';
  output?: unknown;
  error?: string;
}

export interface WebToolCall {
  id: string;
  /** Never rejects: a page that leaves is an outcome too. */
  finished: Promise<WebToolOutcome>;
  cancel(): Promise<void>;
}
