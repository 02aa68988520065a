import type { Protocol } from 'devtools-protocol';
import { Emitter } from '../../../base/emitter.ts';
import { ignore, ReinsError } from '../../../base/errors.ts';
import type { PageCapabilities, WebToolOutcome } from '../../capabilities.ts';
import type { CdpSession } from '../connection.ts';
import type { PageTargets } from '../targets.ts';

/** A form that is a tool answers from the document that it leads to, once that has loaded. */
const LATE_ANSWER_MS = 3000;
const STATUSES = { Completed: 'completed', Canceled: 'canceled', Error: 'failed' } as const;

/** The browser does not say when a document takes its tools with it, so each is kept with its document. */
interface Registered {
  tool: Protocol.WebMCP.Tool;
  session: CdpSession;
  documentId: string | undefined;
}

export function webTools(targets: PageTargets): PageCapabilities['webTools'] {
  const events = new Emitter<{ changed: undefined }>();
  const registered = new Map<string, Registered>();
  const keyOf = ({ frameId, name }: { frameId: string; name: string }) => `${frameId} ${name}`;
  const documentOf = (frameId: string) => targets.tree.get(frameId)?.documentId;
  const isPresent = ({ tool, session, documentId }: Registered) =>
    session.isLive && documentOf(tool.frameId) === documentId;

  function current(): Map<string, Registered> {
    for (const [key, entry] of registered) if (!isPresent(entry)) registered.delete(key);
    return registered;
  }

  function follow(session: CdpSession): void {
    session.on('WebMCP.toolsAdded', ({ tools }) => {
      for (const tool of tools) current().set(keyOf(tool), { tool, session, documentId: documentOf(tool.frameId) });
      if (tools.length) events.emit('changed', undefined);
    });
    session.on('WebMCP.toolsRemoved', ({ tools }) => {
      for (const tool of tools) registered.delete(keyOf(tool));
      events.emit('changed', undefined);
    });
    // A browser without WebMCP has no tools.
    session.send('WebMCP.enable').catch(ignore);
  }

  function outcomeOf(entry: Registered, id: string): Promise<WebToolOutcome> {
    return new Promise((resolve) => {
      const { session } = entry;
      const finish = (outcome: WebToolOutcome) => {
        for (const subscription of subscriptions) subscription[Symbol.dispose]();
        resolve(outcome);
      };
      const lost: WebToolOutcome = {
        status: 'failed',
        error: 'The page left before the tool answered. It may have run.',
      };
      const checkDocument = () => isPresent(entry) || setTimeout(finish, LATE_ANSWER_MS, lost).unref();
      const subscriptions = [
        session.on('WebMCP.toolResponded', ({ invocationId, status, output, errorText, exception }) => {
          if (invocationId !== id) return;
          const error = errorText || exception?.description || exception?.value;
          finish({ status: STATUSES[status], output, error: error ? String(error) : undefined });
        }),
        session.on('Page.frameStoppedLoading', checkDocument),
        session.on('Page.frameDetached', checkDocument),
        session.on('ended', checkDocument),
      ];
    });
  }

  return {
    events,
    async enable() {
      await targets.setUpEach((session, kind) => kind !== 'worker' && follow(session));
    },
    list: () =>
      [...current().values()].map(({ tool: { name, description, inputSchema, annotations, frameId } }) => ({
        name,
        description,
        inputSchema,
        annotations,
        frameId,
      })),
    async invoke(tool, input) {
      const entry = current().get(keyOf(tool));
      if (!entry) throw new ReinsError('not_found', 'The page has withdrawn the tool.');
      const { session } = entry;
      const { frameId, toolId, name } = entry.tool;
      // Older browsers give their tools no ids.
      const which = toolId ? { toolId } : { toolName: name };
      const { invocationId } = await session.send('WebMCP.invokeTool', { frameId, input, ...which });
      return {
        id: invocationId,
        finished: outcomeOf(entry, invocationId),
        cancel: () => session.send('WebMCP.cancelInvocation', { invocationId }),
      };
    },
  };
}
