// Each tool's MCP server, over stdio with its default tools. Calls are given in Reins's words.
import { Client, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { REINS } from '../support/lab.js';
import { CALL_LIMIT_MS, TimedOut } from './compare.js';
import { AGENT_BROWSER, PLAYWRIGHT_MCP } from './peers.js';
import { installLauncher, withSnapshotFiles } from './shell-tools.js';

/** @import { BenchEnvironment } from './environment.js' */
/** @import { Column, Tool } from './compare.js' */
/** @typedef {Record<string, (...words: string[]) => [string, Record<string, unknown>]>} Dialect */

/** @param {string} prefix @returns {Dialect} */
const sameFields = (prefix) => ({
  open: (url) => [`${prefix}open`, { url }],
  get: () => [`${prefix}get_title`, {}],
  fill: (selector, text) => [`${prefix}fill`, { selector, text }],
  click: (selector) => [`${prefix}click`, { selector }],
  snapshot: () => [`${prefix}snapshot`, { interactive: true }],
  screenshot: () => [`${prefix}screenshot`, {}],
});

/** @type {Dialect} */
const PLAYWRIGHT = {
  open: (url) => ['browser_navigate', { url }],
  get: () => ['browser_evaluate', { function: '() => document.title' }],
  fill: (target, text) => ['browser_type', { target, text }],
  click: (target) => ['browser_click', { target }],
  snapshot: () => ['browser_snapshot', {}],
  screenshot: () => ['browser_take_screenshot', { type: 'png', scale: 'css' }],
};

/** The verb `tools` gives the tool list. @param {BenchEnvironment} environment @param {string[]} server @param {Dialect} dialect @returns {Tool} */
function overMcp(environment, [command = '', ...args], dialect) {
  /** @type {Client | undefined} */
  let client;

  /** @param {string[]} words */
  async function send(...[verb = '', ...rest]) {
    if (!client) {
      client = new Client({ name: 'reins-bench', version: '1' });
      const env = /** @type {Record<string, string>} */ (environment.env);
      await client.connect(new StdioClientTransport({ command, args, env, cwd: environment.home, stderr: 'ignore' }));
    }
    if (verb === 'tools') return JSON.stringify((await client.listTools()).tools);
    const [name = verb, fields] = dialect[verb]?.(...rest) ?? [];
    const { content, isError } = await client.callTool({ name, arguments: fields }, { timeout: CALL_LIMIT_MS });
    const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
    if (isError) throw new Error(`${name}: ${text}`);
    return text;
  }

  /** @param {string[]} words */
  async function call(...words) {
    const started = performance.now();
    const text = await send(...words).catch((error) => {
      throw error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout
        ? new TimedOut(words.join(' '))
        : error;
    });
    return { text, ms: performance.now() - started };
  }

  /** @param {number} graceMs */
  async function stop(graceMs) {
    await environment.endProcesses(graceMs);
    await client?.close();
    client = undefined;
  }
  return { environment, call, look: () => call('snapshot'), stop };
}

/** @type {Record<Column, (environment: BenchEnvironment) => Promise<Tool>>} */
export const MCP_TOOLS = {
  'Reins, launcher': async (environment) =>
    overMcp(environment, [...(await installLauncher(environment)), 'mcp'], sameFields('browser_')),
  'Reins, Node client': async (environment) => overMcp(environment, [...REINS, 'mcp'], sameFields('browser_')),
  'agent-browser': async (environment) => overMcp(environment, [...AGENT_BROWSER, 'mcp'], sameFields('agent_browser_')),
  async 'playwright-cli'(environment) {
    const flags = ['--headless', '--isolated', '--executable-path', environment.offlineBrowser];
    const tool = overMcp(environment, [...PLAYWRIGHT_MCP, ...flags], PLAYWRIGHT);
    return { ...tool, ...withSnapshotFiles(environment, tool.call) };
  },
};
