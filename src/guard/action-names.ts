// Besides a category, a policy may name one command: by its words joined with _, or as agent-browser calls it inside.

const INTERNAL_NAMES: Record<string, string> = {
  open: 'goto',
  eval: 'evaluate evalhandle',
  addinitscript: 'addscript addstyle expose setcontent',
  'get text': 'gettext innertext',
  'get html': 'innerhtml content',
  'get value': 'inputvalue',
  'get attr': 'getattribute',
  'get url': 'url',
  'get title': 'title',
  'get count': 'count',
  'get box': 'boundingbox',
  'get styles': 'styles',
  'get cdp-url': 'cdp_url',
  'is visible': 'isvisible',
  'is enabled': 'isenabled',
  'is checked': 'ischecked',
  frame: 'mainframe',
  'keyboard type': 'keyboard',
  'keyboard inserttext': 'keyboard inserttext',
  'mouse move': 'mousemove',
  'mouse down': 'mousedown',
  'mouse up': 'mouseup',
  'mouse wheel': 'wheel',
  'clipboard read': 'clipboard',
  'clipboard write': 'clipboard',
  'clipboard copy': 'clipboard',
  'clipboard paste': 'clipboard',
  'dialog accept': 'dialog',
  'dialog dismiss': 'dialog',
  'storage local get': 'storage_get',
  'storage session get': 'storage_get',
  'storage local set': 'storage_set',
  'storage session set': 'storage_set',
  'storage local clear': 'storage_clear',
  'storage session clear': 'storage_clear',
  'network route': 'route',
  'network unroute': 'unroute',
  'network requests': 'requests',
  'network request': 'request_detail',
  'network har start': 'har_start',
  'network har stop': 'har_stop',
  'set viewport': 'viewport',
  'set device': 'device',
  'set geo': 'geolocation',
  'set offline': 'offline',
  'set headers': 'headers',
  'set credentials': 'credentials',
  'set media': 'emulatemedia',
  'record start': 'recording_start',
  'record stop': 'recording_stop',
  'record restart': 'recording_restart',
};

/** `wait` has a name for each of these options. */
const WAITS = { url: 'waitforurl', load: 'waitforloadstate', fn: 'waitforfunction', download: 'waitfordownload' };

/** `find` has a name for each way of finding. */
const FINDS: Record<string, string> = {
  ...{ role: 'getbyrole', text: 'getbytext', label: 'getbylabel', placeholder: 'getbyplaceholder' },
  ...{ alt: 'getbyalttext', title: 'getbytitle', testid: 'getbytestid', first: 'nth', last: 'nth', nth: 'nth' },
};

/** Starting a session, whichever command does it. */
export const LAUNCH = 'launch';

const namesOfWords = (words: string) => [words.replace(/[ -]/g, '_'), ...(INTERNAL_NAMES[words]?.split(' ') ?? [])];

export function actionNamesOf(words: string, input: Record<string, unknown>): string[] {
  const waits = Object.entries(words === 'wait' ? WAITS : {}).filter(([key]) => (input[key] ?? false) !== false);
  const finds = words === 'find' ? (FINDS[String(input.by)] ?? []) : [];
  return [...namesOfWords(words), ...waits.map(([, name]) => name), finds].flat();
}

export function allActionNames(commands: Iterable<{ words: string }>): Set<string> {
  const ofCommands = [...commands].flatMap(({ words }) => namesOfWords(words));
  return new Set([...ofCommands, ...Object.values(WAITS), ...Object.values(FINDS), LAUNCH]);
}
