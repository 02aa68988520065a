import type { PageCapabilities } from '../../capabilities.ts';
import { followConsole } from '../inspection/console.ts';
import { sharedScreencast } from '../inspection/screencast.ts';
import { printToPdf, startTrace } from '../inspection/streams.ts';
import { webTools } from '../inspection/web-tools.ts';
import type { PageParts } from './index.ts';

export function inspectionOfPage({
  session,
  targets,
  worlds,
}: PageParts): Pick<
  PageCapabilities,
  'agentScript' | 'console' | 'screencast' | 'touchInput' | 'pdf' | 'tracing' | 'webTools'
> {
  return {
    async agentScript(frame, body) {
      const functionDeclaration = `async function () { return JSON.stringify([await (async () => { ${body}\n})()]) }`;
      const { value } = await worlds.run(frame, { functionDeclaration, awaitPromise: true });
      return (JSON.parse(value as string) as unknown[])[0];
    },
    console: followConsole(targets),
    touchInput: (input) => session.send('Input.dispatchTouchEvent', input),
    screencast: sharedScreencast(session),
    pdf: (options) => printToPdf(session, options),
    tracing: (kind, categories) => startTrace(session, kind, categories),
    webTools: webTools(targets),
  };
}
