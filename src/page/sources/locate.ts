// From places in scripts as they were served to places in the files that their author wrote:
//
// 1. Nothing is looked up until an error or a message is to be shown.
// 2. The engine says which map each script names. Only the script that ran will do: after an edit, the same address
//    holds another, whose map would give a wrong line.
// 3. The map is fetched through the page, and read for all the positions that are wanted of it (maps.ts).
// 4. The answers are remembered, and the map is not. So they outlast their document, and cost little memory.
// 5. Whatever fails or is late leaves the position as it was served.
import { hasCode, ReinsError } from '../../base/errors.ts';
import { groupBy } from '../../base/group-by.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { stateOf } from '../../base/state.ts';
import type { ScriptInfo, StackCall } from '../../engines/capabilities.ts';
import type { Page } from '../page.ts';
import { fetchText, fileNameOf, isLibraryPath, type OriginalPosition, readMap } from './maps.ts';
import { framesIn, rewriteStack } from './stack.ts';

const POSITIONS_KEPT = 5000;
const MOST_SCRIPTS = 20;
const LOOK_UP_LIMIT_MS = 15_000;

/** An error or a console message. */
export interface Logged {
  text: string;
  /** Of the top document, when it was logged. */
  documentId: string;
  calls?: StackCall[];
}

export interface Located {
  /** The innermost place in the app's own code. */
  position: Omit<OriginalPosition, 'isLibrary'> | undefined;
  /** With its stack rewritten. */
  text: string;
}

type Wanted = StackCall & { key: string };

const memoryOf = stateOf((_: Page) => ({
  positions: new Map<string, OriginalPosition | undefined>(),
  /** The scripts that have no map, so that a page's next error there costs nothing. */
  withoutMap: new Set<string>(),
  underWay: new Map<string, Promise<unknown>>(),
}));

/** A frame in a text has no script id, but the engine's calls have the ids for its addresses. */
function identify({ documentId, calls = [] }: Logged, { url, line, column, scriptId }: StackCall): Wanted {
  const onLine = calls.filter((call) => call.url === url && call.line === line);
  const id = scriptId ?? (onLine.find((call) => call.column === column) ?? onLine[0])?.scriptId;
  return { url, line, column, scriptId: id, key: [documentId, id, url, line, column].join(' ') };
}

const scriptKeyOf = ({ key }: Wanted) => key.replace(/ \d+ \d+$/, '');

function scriptOf({ url, line, scriptId }: Wanted, scripts: ScriptInfo[]): ScriptInfo | undefined {
  const fitting = scripts.filter(
    ({ id, offset, lines, ...script }) =>
      script.url === url && id === (scriptId ?? id) && line > offset.line && line <= offset.line + lines,
  );
  return fitting.every(({ mapUrl }) => mapUrl === fitting[0]?.mapUrl) ? fitting[0] : undefined;
}

async function mapScript(op: Operation, page: Page, script: ScriptInfo, wanted: Wanted[]) {
  const { url, mapUrl, fileLength, offset, frameId } = script;
  if (!mapUrl) return [];
  const frame = page.driver.frames().find(({ id }) => id === frameId) ?? page.driver.mainFrame;
  const fetcher = { op, page, doc: { frame } };
  const positions = wanted.map(({ line, column }) => ({
    line: line - offset.line,
    column: column - (line === offset.line + 1 ? offset.column : 0),
  }));
  const mapped = await readMap(fetcher, { mapUrl, fileUrl: url }, positions);
  if (mapUrl.startsWith('data:') || fileLength === undefined || !mapped.some(Boolean)) return mapped;
  // A rebuild replaces the map under a page that still runs the older script.
  const served = await fetchText(fetcher, url);
  return !served || [served.text.length, served.bytes].includes(fileLength) ? mapped : [];
}

async function lookUp(page: Page, wanted: Wanted[]): Promise<void> {
  const { positions, withoutMap } = memoryOf(page);
  using op = new Operation(LOOK_UP_LIMIT_MS);
  const { documentId } = page.driver.mainFrame;
  const urls = [...new Set(wanted.map(({ url }) => url))];
  const scripts = await page.ask(op, async () => (await page.driver.capabilities.sources?.scriptsAt(urls)) ?? []);
  if (page.driver.mainFrame.documentId !== documentId) return;
  for (const [script, calls] of groupBy(wanted, (call) => scriptOf(call, scripts))) {
    const mapped = await mapScript(op, page, script, calls);
    for (const [at, call] of calls.entries()) {
      positions.set(call.key, mapped[at]);
      if (!script.mapUrl && call.scriptId) withoutMap.add(scriptKeyOf(call));
    }
  }
  for (const { key } of wanted) if (!positions.has(key)) positions.set(key, undefined);
  for (const memory of [positions, withoutMap])
    for (const oldest of memory.keys()) if (memory.size > POSITIONS_KEPT) memory.delete(oldest);
}

const callsIn = (logged: Logged) => [...framesIn(logged.text), ...(logged.calls ?? [])];

/** Starts to look up what is not known yet, the newest entries first. It goes on after its caller has stopped waiting. */
function lookUpAll(page: Page, entries: Logged[], mayFetch: (url: string) => boolean): Promise<unknown> {
  const { positions, withoutMap, underWay } = memoryOf(page);
  const unknown = entries
    .filter(({ documentId }) => documentId === page.driver.mainFrame.documentId)
    .reverse()
    .flatMap((logged) => callsIn(logged).map((call) => identify(logged, call)))
    .filter((call) => !positions.has(call.key) && !withoutMap.has(scriptKeyOf(call)))
    .filter(({ url }) => !isLibraryPath(url) && mayFetch(url));
  const fresh = [...new Map(unknown.map((call) => [call.key, call])).values()].filter(({ key }) => !underWay.has(key));
  const wanted = [...groupBy(fresh, ({ url }) => url).values()].slice(0, MOST_SCRIPTS).flat();
  if (wanted.length) {
    const work = lookUp(page, wanted)
      .catch((error: unknown) => {
        if (!(error instanceof ReinsError) || hasCode(error, 'internal')) logFailure('reading a source map')(error);
      })
      .finally(() => {
        for (const { key } of wanted) underWay.delete(key);
      });
    for (const { key } of wanted) underWay.set(key, work);
  }
  return Promise.all(unknown.map(({ key }) => underWay.get(key)));
}

export async function locate(
  op: Operation,
  page: Page,
  entries: Logged[],
  { limitMs, mayFetch = () => true }: { limitMs: number; mayFetch?(url: string): boolean },
): Promise<Located[]> {
  await op.within(Math.min(limitMs, op.remainingMs / 2), lookUpAll(page, entries, mayFetch));
  const { positions } = memoryOf(page);
  return entries.map((logged) => {
    const originalOf = ({ url, line, column, scriptId }: StackCall): OriginalPosition | undefined =>
      isLibraryPath(url)
        ? { file: fileNameOf(url), line, column, isLibrary: true }
        : positions.get(identify(logged, { url, line, column, scriptId }).key);
    // An unmapped frame may be the app's, so none further out is taken in its place.
    const own = callsIn(logged)
      .map(originalOf)
      .find((original) => !original?.isLibrary);
    const position = own && { file: own.file, line: own.line, column: own.column };
    return { position, text: rewriteStack(logged.text, originalOf) };
  });
}
