import type { Protocol } from 'devtools-protocol';
import { disposable } from '../../../base/emitter.ts';
import { ignore } from '../../../base/errors.ts';
import { stateOf } from '../../../base/state.ts';
import type { PageCapabilities, ScriptInfo, StackCall } from '../../capabilities.ts';
import type { PageTargets } from '../targets.ts';

const MOST_CALLS = 10;
/** The browser's complaint about a request can come after the request has ended. */
const COMPLAINT_MS = 1000;

/** The addresses that Reins itself is fetching through a page. They stay out of the page's logs. */
const ownFetches = stateOf((_: object) => new Set<{ url: string }>());

export function isOwnFetch(targets: object, isIt: (url: string) => boolean): boolean {
  for (const { url } of ownFetches(targets)) if (isIt(url)) return true;
  return false;
}

export function callsOf(stack: Protocol.Runtime.StackTrace | undefined, most = MOST_CALLS): StackCall[] {
  return (stack?.callFrames ?? [])
    .filter(({ url }) => url && !url.startsWith('data:'))
    .slice(0, most)
    .map(({ url, scriptId, lineNumber, columnNumber }) => ({
      url,
      scriptId,
      line: lineNumber + 1,
      column: columnNumber + 1,
    }));
}

/** Only the debugger knows a script's map. It is turned off in the same breath, so the page never stops or slows. */
async function scriptsAt(targets: PageTargets, urls: string[]): Promise<ScriptInfo[]> {
  const scripts: ScriptInfo[] = [];
  using _once = await targets.setUpEach(async (session) => {
    using _listening = session.on('Debugger.scriptParsed', (script) => {
      if (!urls.includes(script.url)) return;
      const { url, scriptId, sourceMapURL, length, hasSourceURL, startLine, startColumn, endLine } = script;
      // Under a name of its own, a script counts lines from its own start, wherever it stands.
      const [line, column] = hasSourceURL ? [0, 0] : [startLine, startColumn];
      scripts.push({
        url,
        id: scriptId,
        frameId: (script.executionContextAuxData as { frameId?: string } | undefined)?.frameId,
        mapUrl: sourceMapURL || undefined,
        fileLength: hasSourceURL || line || column ? undefined : length,
        offset: { line, column },
        lines: endLine - startLine + 1,
      });
    });
    await Promise.all([session.send('Debugger.enable'), session.send('Debugger.disable')]).catch(ignore);
  });
  return scripts;
}

export function sources(targets: PageTargets): PageCapabilities['sources'] {
  return {
    scriptsAt: (urls) => scriptsAt(targets, urls),
    hideFetch(url) {
      const fetch = { url };
      ownFetches(targets).add(fetch);
      return disposable(() => setTimeout(() => ownFetches(targets).delete(fetch), COMPLAINT_MS).unref());
    },
  };
}
