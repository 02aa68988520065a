// Every session, and who has each of its tabs.
import type { SessionView, TabLocation } from '../protocol.ts';
import type { Act } from './api.ts';
import { IconButton } from './parts.tsx';

interface Props {
  sessions: SessionView[];
  shown: TabLocation | undefined;
  isOwner: boolean;
  show(place: TabLocation): void;
  act: Act;
}

export function SessionList({ sessions, shown, isOwner, show, act }: Props) {
  const closeSession = (session: string) =>
    confirm(`Close the session "${session}" and all its tabs?`) && act({ do: 'close', session });
  const closeTab = (place: TabLocation, user: string | null) =>
    (!user || confirm(`${user} is using the tab ${place.tab}. Close it anyway?`)) && act({ do: 'closeTab', ...place });
  const newTab = async (session: string) => show({ session, tab: (await act({ do: 'newTab', session })).tab });
  return (
    <nav class="session-list" aria-label="Sessions">
      {sessions.map(({ name: session, state, browser, tabs }) => (
        <div class="session" key={session}>
          <div class="row">
            <h2>{session}</h2>
            <span class="meta">{state === 'running' ? browser : state === 'lost' ? 'browser lost' : 'starting…'}</span>
            {isOwner && <IconButton icon="add" label={`New tab in ${session}`} onClick={() => newTab(session)} />}
            {isOwner && (
              <IconButton icon="close" label={`Close session ${session}`} onClick={() => closeSession(session)} />
            )}
          </div>
          <ul>
            {tabs.map(({ id: tab, label, title, url, active, who, purpose, running, handoff, dialog }) => {
              const doing = handoff || dialog ? 'waiting for you' : running && `running ${running}`;
              const facts = [label ?? tab, active && tabs.length > 1 && 'active', who, purpose];
              return (
                <li key={tab}>
                  <button
                    type="button"
                    class="tab"
                    aria-current={shown?.session === session && shown.tab === tab}
                    onClick={() => show({ session, tab })}
                  >
                    <span class="title">{title || url}</span>
                    <span class="meta">{facts.filter(Boolean).join(' · ')}</span>
                    {doing && <span class="chip">{doing}</span>}
                  </button>
                  {isOwner && (
                    <IconButton
                      icon="close"
                      label={`Close tab ${tab} of ${session}`}
                      onClick={() => closeTab({ session, tab }, who ?? (running && 'An agent'))}
                    />
                  )}
                </li>
              );
            })}
          </ul>
        </div>
      ))}
    </nav>
  );
}
