// What a session has done, logged and requested, and its chat.
import type { ActivityView, SessionView, State } from '../protocol.ts';
import { Chat } from './chat.tsx';
import { clock, duration, Empty, Tail } from './parts.tsx';

export const PANELS = ['Activity', 'Console', 'Network', 'Chat'] as const;
export type Panel = (typeof PANELS)[number];

const QUESTIONS = {
  waiting: 'waiting for you',
  confirmed: 'approved',
  denied: 'denied',
  expired: 'expired',
  withdrawn: 'withdrawn',
};

/** A command that only asked has a reply too, which is no success. */
function standingOf({ question, result }: ActivityView): { style: string; words: string } {
  if (question && question !== 'confirmed')
    return { style: question === 'waiting' ? 'warned' : 'failed', words: QUESTIONS[question] };
  const facts = [
    question && QUESTIONS[question],
    result?.success === false && 'failed',
    result ? duration(result.ms) : !question && 'running…',
  ];
  return { style: result?.success === false ? 'failed' : '', words: facts.filter(Boolean).join(' · ') };
}

function Entry(entry: ActivityView) {
  const { line, tab, who, at, result } = entry;
  const { style, words } = standingOf(entry);
  return (
    <details class={`entry ${style}`}>
      <summary>
        <span class="command">
          {who && <span class="who">{who === 'dashboard' ? 'you' : who}</span>} <code>{line}</code>
        </span>
        <span class="meta">{words}</span>
      </summary>
      <p class="meta">{[clock(at), tab && `tab ${tab}`].filter(Boolean).join(' · ')}</p>
      {result && <pre>{result.output || 'Its output is not shown here, as it may hold secrets.'}</pre>}
    </details>
  );
}

function Activity({ activity }: State) {
  return (
    <Tail label="Commands">
      {!activity.length && (
        <Empty title="No commands yet">
          <p>Each command from now on appears here, with its report and its time.</p>
        </Empty>
      )}
      {activity.map((entry) => (
        <Entry key={entry.id} {...entry} />
      ))}
    </Tail>
  );
}

function Console({ console: messages }: State) {
  return (
    <Tail label="Console messages">
      {!messages.length && (
        <Empty title="The console is quiet">
          <p>What this tab logs or throws appears here.</p>
        </Empty>
      )}
      {messages.map(({ level, text, at }, index) => (
        <div key={index} class={`line ${level === 'error' ? 'failed' : level === 'warning' ? 'warned' : ''}`}>
          <code>{text}</code>
          <span class="meta">
            {level} · {clock(at)}
          </span>
        </div>
      ))}
    </Tail>
  );
}

function Network({ requests }: State) {
  return (
    <Tail label="Requests">
      {requests.length ? (
        <table>
          <thead>
            <tr>
              <th>Status</th>
              <th>Request</th>
              <th>Time</th>
            </tr>
          </thead>
          <tbody>
            {requests.map(({ id, method, url, type, status, failure, ms }) => (
              <tr key={id} class={failure || (status ?? 0) >= 400 ? 'failed' : ''}>
                <td>
                  <code>{status ?? (failure ? 'failed' : '…')}</code>
                </td>
                <td>
                  <code title={url}>{url.length > 200 ? `${url.slice(0, 200)}…` : url}</code>
                  <div class="meta">{[method, type, failure].filter(Boolean).join(' · ')}</div>
                </td>
                <td class="meta">{ms !== null && duration(ms)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <Empty title="No requests yet">
          <p>What this tab loads appears here.</p>
        </Empty>
      )}
    </Tail>
  );
}

interface Props {
  state: State;
  session: SessionView;
  tab: string | undefined;
  panel: Panel;
  choose(panel: Panel): void;
}

export function Panels({ state, session, tab, panel, choose }: Props) {
  const move = ({ key }: KeyboardEvent) => {
    const at = PANELS.indexOf(panel);
    const index = { ArrowRight: (at + 1) % PANELS.length, ArrowLeft: at - 1, Home: 0, End: -1 }[key];
    const next = index === undefined ? undefined : PANELS.at(index);
    if (!next) return;
    choose(next);
    document.getElementById(next)?.focus();
  };
  return (
    <section class="panels" aria-label="Details">
      <div role="tablist" aria-label="Details" onKeyDown={move}>
        {PANELS.map((name) => (
          <button
            type="button"
            role="tab"
            key={name}
            id={name}
            aria-selected={name === panel}
            aria-controls="panel"
            tabIndex={name === panel ? 0 : -1}
            onClick={() => choose(name)}
          >
            {name}
          </button>
        ))}
      </div>
      <div role="tabpanel" id="panel" aria-labelledby={panel}>
        {panel === 'Activity' && <Activity {...state} />}
        {panel === 'Console' && <Console {...state} />}
        {panel === 'Network' && <Network {...state} />}
        {panel === 'Chat' && <Chat session={session} tab={tab} />}
      </div>
    </section>
  );
}
