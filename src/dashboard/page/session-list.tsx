// Every session, and who has each of its tabs.
import type { HandoffView, SessionView, TabLocation } from '../protocol.ts';
import type { Act } from './api.ts';
import { IconButton } from './parts.tsx';

interface Props {
  sessions: SessionView[];
  handoffs: HandoffView[];
  shown: TabLocation | undefined;
  isOwner: boolean;
  show(place: TabLocation): void;
  act: Act;
}

export function SessionList({ sessions, handoffs, shown, isOwner, show, act }: Props) {
  const closeSession = (session: string) =>
    confirm(`Close the session "${session}" and all its tabs?`) && act({ do: 'close', session });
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
            {tabs.map(({ id: tab, label, title, url, active, who, purpose, running }) => {
              const isWaiting = handoffs.some((each) => each.session === session && each.tab === tab);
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
                    {running && <span class="chip">{isWaiting ? 'waiting for you' : `running ${running}`}</span>}
                  </button>
                  {isOwner && (
                    <IconButton
                      icon="close"
                      label={`Close tab ${tab} of ${session}`}
                      onClick={() => act({ do: 'closeTab', session, tab })}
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
