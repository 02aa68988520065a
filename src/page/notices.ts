// Things that happened, to be told once. A notice is data until the reply is made, so that code can test it and
// secrets can be masked before anything is shortened. All their wording is here.
import { count, oneLine, quote, shorten } from '../base/text.ts';
import { briefUrl } from '../base/urls.ts';
import type { Dialog } from '../engines/driver.ts';
import { describeLoss } from '../engines/errors.ts';
import type { TabLoss } from '../extension/protocol.ts';
import type { Prompt } from '../inpage/protocol.ts';

/** The public `kind` of a notice, which is coarser than its type. */
export type NoticeKind =
  | 'navigation'
  | 'dialog'
  | 'tab'
  | 'download'
  /** One that failed. */
  | 'request'
  /** One that sent data, and succeeded. */
  | 'write'
  | 'error'
  | 'form'
  | 'message'
  | 'pending'
  | 'ref'
  | 'session';

/** A notice as callers get it. */
export interface WordedNotice {
  kind: NoticeKind;
  text: string;
}

const MOST_HOSTS_NAMED = 5;
const MOST_WORK_NAMED = 4;

export const DIALOG_HINT = 'Answer it with `reins dialog accept [TEXT]` or `reins dialog dismiss`.';

export function describeDialog({ type, message }: Pick<Dialog, 'type' | 'message'>): string {
  return type === 'beforeunload'
    ? 'a leave-page prompt'
    : `${type === 'alert' ? 'an' : 'a'} ${type} dialog ${quote(shorten(message, 500))}`;
}

export function describeRequest({ method, url }: { method: string; url: string }, pageUrl: string): string {
  if (/^chrome(-extension)?:/.test(url)) return "a part of the browser's own page";
  return `${oneLine(method)} ${briefUrl(url, pageUrl)}`;
}

const asksFor = (what: string) => `The page asked for permission to ${what}, which the browser has not given`;

const PROMPTS: Record<Prompt, string> = {
  passkey:
    'The page asks for a passkey, which only a person can give. The next action, such as `reins press Escape`, declines it. To test an app, `reins passkey on` gives the session its own',
  file: 'The page asked for a file, and got none. Use `reins upload SEL FILE` in place of the click',
  folder: 'The page asked for a folder, which only a person can choose',
  print: 'The page asked to print. `reins pdf FILE` saves what it would print',
  geolocation: `${asksFor('know the location')}. \`reins set geo LAT LON\` gives it one`,
  camera: asksFor('use the camera or the microphone'),
  'display-capture': asksFor('share the screen'),
  notifications: asksFor('show notifications'),
};

const brief = (text: string, length: number) => oneLine(shorten(text, length));

const wording = <Facts>(kind: NoticeKind, word: (facts: Facts) => string) => ({ kind, word });

/** Facts that hold an address end in `url` or `Url`, which is how the redactor knows them. */
const WORDINGS = {
  navigated: wording<{ url: string; isNewDocument: boolean; status?: number; error?: string }>(
    'navigation',
    ({ url, isNewDocument, status, error }) => {
      // A move within the document keeps its origin.
      const place = isNewDocument ? url : url.replace(/^https?:\/\/[^/]+/, '');
      return `Navigated to ${brief(place, 300)}${isNewDocument && (error || status) ? ` (${error || status})` : ''}`;
    },
  ),
  reloadFailed: wording<{ tabId: string; url: string }>(
    'navigation',
    ({ tabId, url }) => `Tab ${tabId} could not load ${brief(url, 200)} again`,
  ),

  dialogOpened: wording<{ dialog: Dialog }>(
    'dialog',
    ({ dialog }) => `Opened ${describeDialog(dialog)}. ${DIALOG_HINT}`,
  ),
  dialogAnswered: wording<{ dialog: Dialog; accepted: boolean }>(
    'dialog',
    ({ dialog, accepted }) => `${accepted ? 'Accepted' : 'Dismissed'} ${describeDialog(dialog)}`,
  ),
  prompted: wording<{ prompt: Prompt }>('dialog', ({ prompt }) => PROMPTS[prompt]),

  passkeyUsed: wording<{ site: string; user: string | undefined; isNew: boolean }>(
    'dialog',
    ({ site, user, isNew }) =>
      `The virtual authenticator ${isNew ? 'created a' : 'used its'} passkey for ${user ? `${quote(shorten(user, 80))} at ` : ''}${brief(site, 80)}`,
  ),

  tabOpened: wording<{ tabId: string; url: string; isFollowed: boolean }>('tab', ({ tabId, url, isFollowed }) => {
    const place = isFollowed
      ? 'and it is now the active tab'
      : `in the background (\`reins tab ${tabId}\` switches to it)`;
    return `New tab ${tabId} opened at ${brief(url, 300)}, ${place}`;
  }),
  tabRefused: wording<{ maxTabs: number }>(
    'tab',
    ({ maxTabs }) => `A new tab was turned away, since the session has its limit of ${maxTabs}`,
  ),
  tabClosed: wording<{ tabId: string; newActiveId?: string; loss?: TabLoss }>(
    'tab',
    ({ tabId, newActiveId, loss }) =>
      `Tab ${tabId} ${loss ? describeLoss(loss) : 'closed'}${newActiveId ? `; the active tab is now ${newActiveId}` : ''}`,
  ),
  tabCutOff: wording<{ tabId: string; url: string }>(
    'tab',
    ({ tabId, url }) =>
      `Tab ${tabId} at ${brief(url, 200)} ${describeLoss('offLimits')}. The next command there takes it again if it can`,
  ),

  downloaded: wording<{ path: string; bytes: number }>(
    'download',
    ({ path, bytes }) => `Downloaded ${oneLine(path)} (${count(bytes, 'byte')})`,
  ),
  downloadFailed: wording<{ name: string; reason: string }>(
    'download',
    ({ name, reason }) => `The download of ${quote(name)} failed: ${reason}`,
  ),
  downloadDenied: wording<{ name: string }>(
    'download',
    ({ name }) => `The download of ${quote(name)} was dropped: the action policy denies it`,
  ),

  httpError: wording<{ status: number }>('request', ({ status }) => `The server answered with HTTP ${status}`),
  requestFailed: wording<{
    method: string;
    url: string;
    pageUrl: string;
    status?: number;
    failure?: string;
    body?: string;
  }>('request', ({ pageUrl, status, failure, body = '', ...request }) =>
    `${describeRequest(request, pageUrl)} → ${status ?? failure} ${brief(body.replace(/\s+/g, ' '), 160)}`.trimEnd(),
  ),
  written: wording<{ method: string; url: string; pageUrl: string; status: number; times: number }>(
    'write',
    ({ pageUrl, status, times, ...request }) =>
      `${describeRequest(request, pageUrl)} → ${status}${times > 1 ? ` (${times} times)` : ''}`,
  ),
  sentEarlier: wording<{ method: string; url: string; pageUrl: string; status?: number }>(
    'write',
    ({ pageUrl, status, ...request }) =>
      `${describeRequest(request, pageUrl)} has been sent${status ? ` (${status})` : ''}, and the action has made another request`,
  ),
  notSent: wording<{ method: string; url: string; pageUrl: string; reason: string }>(
    'request',
    ({ pageUrl, reason, ...request }) => `${describeRequest(request, pageUrl)} was not sent: ${reason}`,
  ),
  moreWritten: wording<{ amount: number }>('write', ({ amount }) => `and ${count(amount, 'more write')}`),
  moreRequestsFailed: wording<{ amount: number }>(
    'request',
    ({ amount }) => `and ${count(amount, 'more failed request')}`,
  ),
  hostsBlocked: wording<{ hosts: string[] }>('request', ({ hosts }) => {
    const named = hosts.slice(0, MOST_HOSTS_NAMED).map((host) => brief(host, 80));
    const more = hosts.length > named.length ? ` and ${count(hosts.length - named.length, 'more host')}` : '';
    return `Blocked by --allowed-domains: ${named.join(', ')}${more}`;
  }),
  proxyFailed: wording<{ reason: string }>('request', ({ reason }) => reason),

  uncaught: wording<{ message: string; place?: string }>(
    'error',
    ({ message, place }) => `Uncaught ${brief(message, 200)}${place ? ` (${brief(place, 200)})` : ''}`,
  ),
  errorLogged: wording<{ message: string }>('error', ({ message }) => `console.error: ${brief(message, 200)}`),
  buildFailed: wording<{ message: string }>('error', ({ message }) => `Build error: ${brief(message, 400)}`),
  moreUncaught: wording<{ amount: number }>('error', ({ amount }) => `and ${count(amount, 'more error')}`),

  formInvalid: wording<{ element: string; message: string }>(
    'form',
    ({ element, message }) => `The form was not submitted: ${element} says ${quote(shorten(message, 200))}`,
  ),

  shownAndGone: wording<{ message: string }>('message', ({ message }) => `Shown and gone: ${brief(message, 200)}`),
  changedMeanwhile: wording<object>(
    'message',
    () => 'The action changed nothing. This came before it, since your last reply:',
  ),
  titleChanged: wording<{ title: string }>('message', ({ title }) => `The title is now ${quote(shorten(title, 100))}`),

  pending: wording<{ work: string[] }>('pending', ({ work }) => {
    const more = work.length > MOST_WORK_NAMED ? ` and ${work.length - MOST_WORK_NAMED} more` : '';
    return `Still under way: ${work.slice(0, MOST_WORK_NAMED).join(', ')}${more}. \`reins wait\` sees it to its end.`;
  }),

  answeredInDashboard: wording<{ id: string; description: string; isApproved: boolean }>(
    'session',
    ({ id, description, isApproved }) =>
      isApproved
        ? `The person approved this in the dashboard, so do not run it again: ${brief(description, 200)}. \`reins confirm ${id}\` prints its reply`
        : `The person denied this in the dashboard, and it was not done: ${brief(description, 200)}`,
  ),
  tooMany: wording<object>('session', () => 'More happened than is listed here.'),
  webToolsOffered: wording<object>('session', () => 'The page offers WebMCP tools: `reins webmcp list`'),
  tabsRejoined: wording<{ tabs: number }>(
    'session',
    ({ tabs }) => `Took back ${count(tabs, 'tab')} that this session had before.`,
  ),
  tabCrashed: wording<{ tabId: string; isRestored: boolean }>('session', ({ tabId, isRestored }) => {
    const outcome = isRestored ? 'has been restored. Its earlier refs no longer work' : 'has been let go of';
    return `The page in tab ${tabId} crashed, and ${outcome}.`;
  }),
  tabLeftBlank: wording<{ tabId: string; url: string }>(
    'session',
    ({ tabId, url }) => `${brief(url, 200)} crashes as it loads, so tab ${tabId} is blank.`,
  ),
  browserRecovered: wording<{ wasAttached: boolean; wasFrozen: boolean; tabs: number; hasLogins: boolean }>(
    'session',
    ({ wasAttached, wasFrozen, tabs, hasLogins }) => {
      const what = wasAttached
        ? 'The connection to the browser was lost, and has been restored'
        : `The browser ${wasFrozen ? 'froze' : 'died'}, and has been restarted`;
      return `${what} with ${count(tabs, 'tab')}${hasLogins ? ' and the cookies and storage' : ''}. Earlier refs no longer work.`;
    },
  ),
  sessionHandedOver: wording<{ version: string; tabs: number; hasLogins: boolean }>(
    'session',
    ({ version, tabs, hasLogins }) =>
      `The session has moved to Reins ${version} with ${count(tabs, 'tab')}${hasLogins ? ' and the cookies and storage' : ''}. Earlier refs no longer work, and any trace, HAR recording, stream or dashboard has ended.`,
  ),
  storageLost: wording<{ origins: string[] }>(
    'session',
    ({ origins }) => `The storage of ${origins.join(', ')} could not be put back.`,
  ),
  storageOutdated: wording<{ origins: string[] }>(
    'session',
    ({ origins }) => `The storage of ${origins.join(', ')} could not be read before the crash, and may be out of date.`,
  ),
  cookiesLost: wording<{ domains: string[] }>(
    'session',
    ({ domains }) => `Cookies of ${brief(domains.join(', '), 300)} could not be put back.`,
  ),
  helperCrashed: wording<{ lost: string[]; isRestored: boolean }>('session', ({ lost, isRestored }) => {
    const outcome = isRestored
      ? 'has been restored. Reload a page that was logged out meanwhile'
      : 'could not all be restored';
    return `A helper process of the browser crashed. What it held (${lost.join(' and ')}) ${outcome}.`;
  }),
  loginsExpired: wording<{ logins: { name: string; days: number }[] }>('session', ({ logins }) =>
    logins
      .map(
        ({ name, days }) =>
          `The saved login ${quote(name)} had gone unused for ${count(days, 'day')}, and was deleted.`,
      )
      .join(' '),
  ),
  loginImported: wording<{ path: string }>(
    'session',
    ({ path }) => `Restored the login that agent-browser saved in ${path}.`,
  ),
  loginCheckFailed: wording<{ name: string; reason: string; holdsSaving: boolean }>(
    'session',
    ({ name, reason, holdsSaving }) =>
      `The restored login "${name}" failed its check: ${reason}.${holdsSaving ? ' Nothing is saved over it until the check passes.' : ''}`,
  ),
  loginNotSaved: wording<{ name: string; reason: string }>(
    'session',
    ({ name, reason }) => `Could not save the login "${name}": ${reason}`,
  ),
  loginFileSetAside: wording<{ path: string; newPath: string }>(
    'session',
    ({ path, newPath }) => `${path} could no longer be read, and was moved to ${newPath}.`,
  ),
  recordingFailed: wording<{ reason: string }>('session', ({ reason }) => `The recording broke off. ${reason}`),
  streamFailed: wording<{ reason: string }>(
    'session',
    ({ reason }) => `The stream has not started. ${reason} Try \`reins stream enable --port 0\`.`,
  ),
  /** A command would have given this as a warning, but none was running. */
  warning: wording<{ message: string }>('session', ({ message }) => message),
};

type Wordings = typeof WORDINGS;

export type Notice = {
  [Type in keyof Wordings]: Readonly<{ type: Type } & Parameters<Wordings[Type]['word']>[0]>;
}[keyof Wordings];

export const kindOf = ({ type }: Notice): NoticeKind => WORDINGS[type].kind;

export function wordNotice(notice: Notice): WordedNotice {
  const word = WORDINGS[notice.type].word as (facts: Notice) => string;
  return { kind: kindOf(notice), text: word(notice) };
}
