// Who has each of a session's tabs. It asks the browser nothing, so it answers whatever state that is in.
import { oneLine, quote, shorten } from '../../base/text.ts';
import { timeSpan } from '../../session/claim.ts';
import type { Session } from '../../session/session.ts';

export function boardOf({ tabs, active }: Session) {
  return [...tabs.values()].map(({ id, label, standing, page, claim }) => ({
    tabId: id,
    label: label ?? null,
    url: page.url,
    active: id === active?.id,
    standing,
    who: claim.owner?.who ?? null,
    purpose: claim.purpose ?? null,
    held: claim.isHeld,
    until: claim.owner?.until ?? null,
    last: claim.last ?? null,
    running: [...claim.running],
  }));
}

type Board = ReturnType<typeof boardOf>;

function formatTab({ tabId, label, url, active, standing, who, purpose, held, until, last, running }: Board[number]) {
  const now = Date.now();
  const by = (name: string | undefined) => (name && name !== who ? ` by ${oneLine(name)}` : '');
  const facts = [
    standing !== 'own' && `the person's, ${standing}`,
    who && (held ? `${oneLine(who)} has it` : `free, last had by ${oneLine(who)}`),
    purpose && `for ${quote(shorten(purpose, 100))}`,
    held && until && until > now && `free in ${timeSpan(until - now)}`,
    ...running.map((use) => `running: ${use.command}${by(use.who)}, ${timeSpan(now - use.at)} so far`),
    last && !running.length && `last: ${last.command}${by(last.who)}, ${timeSpan(now - last.at)} ago`,
  ].filter(Boolean);
  const head = `${active ? '→' : ' '} [${tabId}]${label ? ` (${label})` : ''} ${oneLine(shorten(url, 200))}`;
  return facts.length ? `${head}\n    ${facts.join(' · ')}` : head;
}

export const formatBoard = (board: Board) => board.map(formatTab).join('\n') || 'No tab is open.';
