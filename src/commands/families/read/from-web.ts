import { ReinsError } from '../../../base/errors.ts';
import { briefUrl } from '../../../base/urls.ts';
import type { BaseContext } from '../../../pipeline/command.ts';
import { limitsOf } from '../../../pipeline/limits.ts';
import type { Settings } from '../../../settings/table.ts';
import { openRoutesOut } from './routes-out.ts';
import { type Found, findNearest, findPage } from './sources.ts';
import { Web } from './web.ts';

const AS_IN_SESSION = [
  'proxy',
  'proxyBypass',
  'caCert',
  'noCaCert',
  'useSystemCa',
  'ignoreHttpsErrors',
  'userAgent',
] as const;

/** What the call leaves out is as in its session, so that `read` does not go around the session's proxy. */
async function webSettingsOf({ op, runtime, settings, sources }: BaseContext): Promise<Settings> {
  const ofSession = (await runtime.sessions.find(op, settings.session))?.settings ?? settings;
  const inherited = AS_IN_SESSION.filter((key) => !sources[key]).map((key) => [key, ofSession[key]]);
  return { ...settings, ...Object.fromEntries(inherited) };
}

export async function readFromWeb(
  context: BaseContext,
  url: string,
  { llms, ...wanted }: { llms: 'index' | 'full' | undefined; raw: boolean; requireMd: boolean },
): Promise<Found> {
  const { op, caller } = context;
  if (!/^https?:/.test(url)) {
    throw new ReinsError('usage', '`read` fetches only http and https addresses.', {
      hint: 'For any other, run `reins open URL` and then `reins read`.',
    });
  }
  const settings = await webSettingsOf(context);
  using routes = await openRoutesOut(settings, caller);
  const { allowlists } = limitsOf(context);
  const web = new Web({ routes, url, allowlists, userAgent: settings.userAgent, headers: settings.headers });
  op.waitingFor = briefUrl(url, '');
  if (!llms) return await findPage(op, web, url, wanted);
  const name = llms === 'full' ? 'llms-full.txt' : 'llms.txt';
  const found = await findNearest(web, op.signal, url, name, `llms-${llms}`);
  if (found) return found;
  throw new ReinsError('not_found', `There is no ${name} at ${briefUrl(url, '')} or above it.`, {
    hint: 'Without --llms, `read` gives the page itself.',
  });
}
