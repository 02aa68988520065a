// A server is declared as a command, but its code sits in a higher folder. The program's entry plugs it in here.

import type { BaseContext } from '../pipeline/command.ts';
import type { Chat } from './chat-port.ts';
import type { Dashboard } from './dashboard-port.ts';

export interface McpOptions {
  tools: string[];
  toolPrefix: string;
  maxImageSize: number;
  maxReplyTokens: number;
  structured: 'auto' | 'on' | 'off';
}

export interface McpResult {
  content: { type: string; text?: string }[];
  isError?: boolean;
}

export interface Mcp {
  /** Ends the process when the client leaves. */
  serveOverStdio(options: McpOptions, context: BaseContext): Promise<never>;
  /** Ends the process at a signal. */
  serveOverHttp(options: McpOptions & { host: string; port: number }, context: BaseContext): Promise<never>;
  callOnce(name: string, given: Record<string, unknown>, options: McpOptions, context: BaseContext): Promise<McpResult>;
}

export interface ServeOptions {
  host: string;
  port: number;
  tlsCert: string | undefined;
  tlsKey: string | undefined;
}

export const waysIn: {
  loadMcp?: () => Promise<Mcp>;
  loadChat?: () => Promise<Chat>;
  loadDashboard?: () => Promise<Dashboard>;
  /** Resolves once a signal has stopped the server. */
  serve?: (options: ServeOptions, context: BaseContext) => Promise<void>;
} = {};
