// What is waiting for the person.
import type { State, TabLocation } from '../protocol.ts';
import type { Act } from './api.ts';
import { Countdown } from './parts.tsx';

interface Props extends Pick<State, 'handoffs' | 'confirmations'> {
  shown: TabLocation | undefined;
  show(place: TabLocation): void;
  act: Act;
}

export function PendingRequests({ handoffs, confirmations, shown, show, act }: Props) {
  return (
    <section class="pending-requests" aria-label="Waiting for you" aria-live="polite">
      {handoffs.map(({ id, session, tab, message, expiresAt }) => (
        <div class="banner" key={id}>
          <p>
            <strong>The agent in {session} asks</strong> {message}
          </p>
          <Countdown to={expiresAt} />
          {(shown?.session !== session || shown.tab !== tab) && (
            <button type="button" onClick={() => show({ session, tab })}>
              Show the tab
            </button>
          )}
          <button type="button" onClick={() => act({ do: 'decline', id })}>
            Decline
          </button>
          <button type="button" class="primary" onClick={() => act({ do: 'done', id })}>
            Done
          </button>
        </div>
      ))}
      {confirmations.map(({ id, session, action, description, expiresAt }) => (
        <div class="banner" key={id}>
          <p>
            <strong>
              Allow {action} in {session}?
            </strong>{' '}
            <code>{description}</code>
          </p>
          <Countdown to={expiresAt} />
          <button type="button" onClick={() => act({ do: 'deny', id })}>
            Deny
          </button>
          <button type="button" class="primary" onClick={() => act({ do: 'confirm', id })}>
            Approve
          </button>
        </div>
      ))}
    </section>
  );
}
