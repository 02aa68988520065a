// The dashboard's page.
import { render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Outcome, State, TabLocation } from '../protocol.ts';
import { type Act, act, isGuest, useDaemon } from './api.ts';
import { Disconnected } from './disconnected.tsx';
import { NewSession } from './new-session.tsx';
import { type Panel, Panels } from './panels.tsx';
import { Empty, IconButton, Problem } from './parts.tsx';
import { countWaiting, PendingRequests } from './pending-requests.tsx';
import { useRemembered } from './remembered.ts';
import { SessionList } from './session-list.tsx';
import { TabPane } from './tab-pane.tsx';

const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem('theme') ?? '';

function switchTheme(): void {
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem('theme', dataset.theme);
}

/** Until the person picks a tab, the page follows the agent: to a hand-off and its newest popup, or to the active tab. */
function shownIn({ sessions, handoffs }: State, picked: TabLocation | undefined) {
  const named = (name?: string) => sessions.find((each) => each.name === name);
  const session = named(picked?.session) ?? named(handoffs[0]?.session) ?? sessions[0];
  const tabs = session?.tabs ?? [];
  const tab =
    tabs.find(({ id }) => session?.name === picked?.session && id === picked?.tab) ??
    tabs.findLast(({ handoff }) => handoff) ??
    tabs.find(({ active }) => active) ??
    tabs[0];
  return { session, tab };
}

/** A person who has chosen the handed-over tab is taken to a popup that it opens, as a browser would take them. */
function useFollowPopups({ session, tab }: Partial<ReturnType<typeof shownIn>>, show: (place: TabLocation) => void) {
  const newest = session?.tabs.findLast(({ handoff }) => handoff && handoff === tab?.handoff)?.id;
  const known = useRef(newest);
  useEffect(() => {
    if (session && known.current && newest && newest !== tab?.id) show({ session: session.name });
    known.current = newest;
  }, [newest]);
}

const ABSENCES = { starting: 'The browser is starting…', running: 'No tab is open', lost: 'The browser is lost' };

function App() {
  const { state: known, connection, watch } = useDaemon();
  const [picked, show] = useRemembered<TabLocation | undefined>('shown', undefined);
  const [panel, setPanel] = useRemembered<Panel>('panel', 'Activity');
  const [isCreating, setCreating] = useState(false);
  const [problem, setProblem] = useState<Outcome>({});
  const isLive = connection === 'live';
  const isLost = connection === 'lost';
  // The last state stays in sight while the connection may come back, with whatever the person has typed.
  const state = isLive || isLost ? known : undefined;
  const { session, tab } = state ? shownIn(state, picked) : {};
  const shown = session && { session: session.name, tab: tab?.id };
  const isOwner = state?.role === 'owner';
  const waiting = state ? countWaiting(state) : 0;
  const hasSessionList = isOwner ? session !== undefined : (session?.tabs.length ?? 0) > 1;

  useFollowPopups({ session, tab }, show);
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
        <span class={isLive ? 'connection live' : 'connection'} role="status">
          {isLive ? 'Live' : 'Offline'}
        </span>
        {isOwner && (
          <button type="button" onClick={() => setCreating(true)}>
            New session
          </button>
        )}
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      </header>
      {state && isLost && (
        <p class="reconnecting" role="alert">
          <strong>Reconnecting…</strong>{' '}
          {isGuest ? 'The agent may still be waiting.' : 'What you see may be out of date.'}
        </p>
      )}
      <main class={isGuest ? 'guest' : ''} inert={state && isLost}>
        {state ? (
          <PendingRequests {...state} shown={shown} show={show} act={run} />
        ) : (
          <Disconnected connection={connection} />
        )}
        {state && problem.error && (
          <div class="action-error">
            <Problem {...problem} />
            <IconButton icon="close" label="Dismiss the error" onClick={() => setProblem({})} />
          </div>
        )}
        {isOwner && !session && (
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
                key={`${session.name} ${session.startedAt} ${tab.id}`}
                session={session.name}
                tab={tab}
                handoff={state.handoffs.find(({ id }) => id === tab.handoff)}
                isLive={isLive}
                act={run}
              />
            ) : (
              <Empty title={ABSENCES[session.state]}>
                {session.state === 'lost' && <p>The next command in this session restores it.</p>}
              </Empty>
            )}
            {isOwner && <Panels state={state} session={session} tab={tab?.id} panel={panel} choose={setPanel} />}
          </div>
        )}
        {state && isCreating && (
          <NewSession
            choices={state.choices}
            onClose={(outcome) => {
              setCreating(false);
              if (!outcome?.session) return;
              show({ session: outcome.session });
              setProblem(outcome);
            }}
          />
        )}
      </main>
    </>
  );
}

render(<App />, document.body);
