// The dashboard's page.
import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Outcome, State, TabLocation } from '../protocol.ts';
import { type Act, act, type ConnectionStatus, useDaemon } from './api.ts';
import { NewSession } from './new-session.tsx';
import { type Panel, Panels } from './panels.tsx';
import { Empty, IconButton, Problem } from './parts.tsx';
import { PendingRequests } from './pending-requests.tsx';
import { SessionList } from './session-list.tsx';
import { TabPane } from './tab-pane.tsx';

const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem('theme') ?? '';

function switchTheme(): void {
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem('theme', dataset.theme);
}

function Disconnected({ connection, wasGuest }: { connection: ConnectionStatus; wasGuest: boolean }) {
  if (connection === 'connecting' || connection === 'live') return <Empty title="Connecting…" />;
  if (wasGuest)
    return (
      <Empty title="The hand-off has ended">
        <p>The agent has the tab again. You can close this page.</p>
      </Empty>
    );
  const [title, before, command] = {
    locked: [
      'This page needs its link',
      'The link is missing or has ended. Get a new one with',
      'reins dashboard start',
    ],
    refused: [
      'This address is not allowed',
      'Behind a proxy, start it with',
      'reins dashboard start --dashboard-url ADDRESS',
    ],
    lost: ['The dashboard is not answering', 'This page keeps trying. If it was stopped, run', 'reins dashboard start'],
  }[connection];
  return (
    <Empty title={title ?? ''}>
      <p>{before}</p>
      <kbd>{command}</kbd>
    </Empty>
  );
}

/** Until the person picks a tab, the page follows the agent: to a hand-off, or to the active tab. */
function shownIn({ sessions, handoffs, role }: State, picked: TabLocation | undefined) {
  const named = (name?: string) => sessions.find((each) => each.name === name);
  const session = named(picked?.session) ?? named(handoffs[0]?.session) ?? sessions[0];
  const tabs = session?.tabs ?? [];
  const handoff = handoffs.find((each) => each.session === session?.name);
  const tab =
    tabs.find(({ id }) => session?.name === picked?.session && id === picked?.tab) ??
    (role === 'guest' ? tabs.at(-1) : tabs.find(({ id, active }) => (handoff ? id === handoff.tab : active))) ??
    tabs[0];
  return { session, tab };
}

function App() {
  const { state: known, connection, watch } = useDaemon();
  const [picked, show] = useState<TabLocation>();
  const [panel, setPanel] = useState<Panel>('Activity');
  const [isCreating, setCreating] = useState(false);
  const [problem, setProblem] = useState<Outcome>({});
  const state = connection === 'live' ? known : undefined;
  const { session, tab } = state ? shownIn(state, picked) : {};
  const shown = session && { session: session.name, tab: tab?.id };
  const isOwner = state?.role === 'owner';
  const waiting = state ? state.handoffs.length + state.confirmations.length : 0;
  const hasSessionList = isOwner ? session !== undefined : (session?.tabs.length ?? 0) > 1;

  useEffect(() => shown && watch({ ...shown, panel }), [shown?.session, shown?.tab, panel]);
  useEffect(() => {
    document.title = waiting ? `(${waiting}) Waiting for you · Reins` : 'Reins';
  }, [waiting]);
  const run: Act = async (action) => {
    const outcome = await act(action);
    setProblem(outcome);
    return outcome;
  };

  return (
    <>
      <header>
        <img src="icon.svg" alt="" />
        <h1>Reins</h1>
        <span class={state ? 'connection live' : 'connection'} role="status">
          {state ? 'Live' : 'Offline'}
        </span>
        {isOwner && (
          <button type="button" onClick={() => setCreating(true)}>
            New session
          </button>
        )}
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      </header>
      <main>
        {state ? (
          <PendingRequests {...state} shown={shown} show={show} act={run} />
        ) : (
          <Disconnected connection={connection} wasGuest={known?.role === 'guest'} />
        )}
        {state && problem.error && (
          <div class="action-error">
            <Problem {...problem} />
            <IconButton icon="close" label="Dismiss the error" onClick={() => setProblem({})} />
          </div>
        )}
        {state && !session && (
          <Empty title="No session is running">
            <p>A session appears here as soon as an agent starts one. Press New session, or run</p>
            <kbd>reins open example.com</kbd>
          </Empty>
        )}
        {state && session && (
          <div class="work">
            {hasSessionList && <SessionList {...state} shown={shown} isOwner={isOwner} show={show} act={run} />}
            {tab && session.state === 'running' ? (
              <TabPane
                key={`${session.name} ${tab.id}`}
                session={session.name}
                tab={tab}
                isHandedOver={
                  !isOwner || state.handoffs.some((each) => each.session === session.name && each.tab === tab.id)
                }
                act={run}
              />
            ) : (
              <Empty
                title={
                  { starting: 'The browser is starting…', running: 'No tab is open', lost: 'The browser is lost' }[
                    session.state
                  ]
                }
              >
                {session.state === 'lost' && <p>The next command in this session restores it.</p>}
              </Empty>
            )}
            {isOwner && <Panels state={state} session={session.name} panel={panel} choose={setPanel} />}
          </div>
        )}
        {state && isCreating && (
          <NewSession
            choices={state.choices}
            onClose={(created) => {
              setCreating(false);
              if (created) show({ session: created });
            }}
          />
        )}
      </main>
    </>
  );
}

render(<App />, document.body);
