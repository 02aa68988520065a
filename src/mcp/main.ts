// What `reins mcp` and `reins mcp call` do.
import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { DaemonClient } from '../client/daemon-client.ts';
import type { Mcp, McpOptions } from '../commands/ways-in.ts';
import type { BaseContext, Command } from '../pipeline/command.ts';
import { reachOf } from '../pipeline/command.ts';
import { AGENT_BROWSER_PREFIX } from './agent-browser.ts';
import { Catalogue } from './catalogue.ts';
import { withClientsDisplay } from './clients.ts';
import { callTool, createServer, type Service } from './server.ts';

function serviceOf(options: McpOptions, started: BaseContext, offers = (_: Command) => true): Service {
  const commands = [...started.runtime.commands].filter(([, command]) => offers(command));
  // A client without elicitation confirms through these two tools, whichever profiles it has.
  const { actionPolicy, confirmActions } = started.settings;
  const always = actionPolicy || confirmActions ? ['confirm', 'deny'] : [];
  return { catalogue: new Catalogue(commands, options, always), daemon: new DaemonClient(), options, started };
}

export const mcp: Mcp = {
  async serveOverStdio(options, context) {
    const caller = { ...context.caller, env: await withClientsDisplay(context.caller.env) };
    const service = serviceOf(options, { ...context, caller });
    serveStdio(() => createServer(service));
    await Promise.race([once(process.stdin, 'end'), once(process.stdin, 'close'), once(process.stdout, 'close')]).catch(
      () => {},
    );
    // Standard output is the protocol's, so the command must not print a reply there.
    process.exit(0);
  },

  async serveOverHttp({ host, port, ...options }, context) {
    const { listen } = await import('./http.ts');
    const service = serviceOf(options, context, (command) => reachOf(command) !== 'daemon');
    const server = await listen(service, host, port);
    const signalled = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
    context.caller.progress?.(`MCP server listening on ${server.url}`);
    await signalled;
    await server.close();
    process.exit(0);
  },

  callOnce(name, given, { toolPrefix, ...options }, context) {
    const prefix = name.startsWith(AGENT_BROWSER_PREFIX) ? AGENT_BROWSER_PREFIX : toolPrefix;
    const service = serviceOf({ ...options, toolPrefix: prefix }, context);
    const tool = service.catalogue.find(name.startsWith(prefix) ? name : prefix + name);
    return callTool(service, tool, given, { signal: context.op.signal, progress: context.caller.progress });
  },
};
