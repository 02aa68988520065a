// What the extension's button shows.
import { ignore } from './grants.ts';

const LOOKS = {
  atWork: { text: 'AI', color: '#d9480f', title: 'An agent is at work in this tab. Click to take it back' },
  shared: { text: 'ON', color: '#1971c2', title: 'An agent may use this tab. Click to take it back' },
  own: { text: null, color: '#495057', title: 'Click to share this tab with your agent' },
  offLimits: { text: 'NO', color: '#495057', title: 'Only a web page can be shared' },
};

export type Look = keyof typeof LOOKS;

/** Without a tab, it sets what the person's own tabs show: the number of tabs in which an agent is at work. */
export function showBadge(profile: string, look: Look, place: { tabId: number } | { atWork: number }): void {
  const { text, color, title } = LOOKS[look];
  const tab = 'tabId' in place ? place : {};
  // The tab may have closed.
  Promise.all([
    chrome.action.setBadgeText({ ...tab, text: 'atWork' in place ? String(place.atWork || '') : text }),
    chrome.action.setBadgeBackgroundColor({ ...tab, color }),
    chrome.action.setTitle({ ...tab, title: `${title}\nReins, profile ${profile}` }),
  ]).catch(ignore);
}
