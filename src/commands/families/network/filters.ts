import { arg, COMMAS } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { nearest, quote } from '../../../base/text.ts';
import { urlMatcher } from '../../../base/urls.ts';
import type { NetworkRequest } from '../../../engines/request.ts';
import type { SessionContext } from '../../../pipeline/command.ts';
import type { Tab } from '../../../session/tab.ts';

const RESOURCE_TYPES = `document stylesheet image media font script texttrack xhr fetch prefetch eventsource websocket
  manifest ping preflight cspviolationreport other`.split(/\s+/);
const METHODS = `GET POST PUT PATCH DELETE HEAD OPTIONS CONNECT TRACE QUERY
  PROPFIND PROPPATCH MKCOL COPY MOVE LOCK UNLOCK REPORT SEARCH`.split(/\s+/);

export const RAW = arg.flag('Show secrets as they are, not as shapes');

export const listOf = (help: string) => arg.text(help).many(COMMAS).optional().named('LIST');

/** A typing mistake must not read as "no such requests". */
function checked(words: string[], known: string[], noun: string): string[] {
  return words.map((word) => {
    const found = known.find((name) => name.toLowerCase() === word.toLowerCase());
    if (found) return found;
    const [guess] = nearest(word, known);
    throw new ReinsError('usage', `Unknown ${noun} ${quote(word)}.`, {
      hint: guess ? `Did you mean ${guess}?` : `It is one of: ${known.join(', ')}.`,
    });
  });
}

export function resourceTypesIn(words: string[] | undefined): string[] | undefined {
  return words?.length ? checked(words, RESOURCE_TYPES, 'resource type') : undefined;
}

function statusTest(word: string): (request: NetworkRequest) => boolean {
  if (word.toLowerCase() === 'failed') return ({ failure, cancelled }) => Boolean(failure && !cancelled);
  const [, from, to = from] = /^([1-9]\d\d)(?:-([1-9]\d\d))?$/.exec(word.replace(/^(\d)xx$/i, '$100-$199')) ?? [];
  if (!from || Number(from) > Number(to))
    throw new ReinsError('usage', `Invalid --status ${quote(word)}.`, { hint: 'Give 404, 4xx, 400-499 or failed.' });
  return ({ status = 0 }) => status >= Number(from) && status <= Number(to);
}

export interface Filters {
  url?: string;
  type?: string[];
  method?: string[];
  status?: string[];
}

export function requestFilter({ url = '', type, method = [], status = [] }: Filters) {
  const matchesUrl = urlMatcher(url);
  const types = resourceTypesIn(type);
  const methods = checked(method, METHODS, 'method');
  const statuses = status.map(statusTest);
  return (request: NetworkRequest): boolean =>
    matchesUrl(request.url) &&
    (!types || types.includes(request.resourceType)) &&
    (!methods.length || methods.includes(request.method.toUpperCase())) &&
    (!statuses.length || statuses.some((test) => test(request)));
}

/** The tab that `--tab` names. Without it, a command concerns the whole session. */
export function scopeOf({ session, settings }: SessionContext): Tab | undefined {
  return settings.tab === undefined ? undefined : session.findTab(settings.tab);
}
