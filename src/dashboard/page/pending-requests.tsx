// What is waiting for the person.
import type { State, TabLocation } from '../protocol.ts';
import { Answer, Answering } from './answer.tsx';
import type { Act } from './api.ts';
import { PageDialog } from './page-prompts.tsx';
import { Countdown } from './parts.tsx';

interface Props extends Pick<State, 'sessions' | 'handoffs' | 'confirmations'> {
  shown: TabLocation | undefined;
  show(place: TabLocation): void;
  act: Act;
}

const dialogsIn = (sessions: State['sessions']) =>
  sessions.flatMap(({ name: session, tabs }) =>
    tabs.flatMap(({ id: tab, dialog }) => (dialog ? { session, tab, dialog } : [])),
  );

export const countWaiting = ({ sessions, handoffs, confirmations }: State) =>
  handoffs.length + confirmations.length + dialogsIn(sessions).length;

export function PendingRequests({ sessions, handoffs, confirmations, shown, show, act }: Props) {
  const dialogs = dialogsIn(sessions);
  const isShown = ({ session, tab }: TabLocation) => shown?.session === session && shown.tab === tab;
  const shownHandoff = sessions
    .find(({ name }) => name === shown?.session)
    ?.tabs.find(({ id }) => id === shown?.tab)?.handoff;
  const showButton = ({ session, tab }: TabLocation) => (
    <button type="button" onClick={() => show({ session, tab })}>
      Show the tab
    </button>
  );
  return (
    <section class="pending-requests" aria-label="Waiting for you" aria-live="polite">
      <Answering act={act} questions={JSON.stringify([[...handoffs, ...confirmations].map(({ id }) => id), dialogs])}>
        {handoffs.map(({ id, session, tab, message, isPick, expiresAt }) => (
          <div class="banner" key={id}>
            <p>
              <strong>The agent in {session} asks</strong> {message}
            </p>
            <Countdown to={expiresAt} />
            {(isPick ? !isShown({ session, tab }) : shownHandoff !== id) && showButton({ session, tab })}
            <Answer action={() => ({ do: 'decline', id })}>Decline</Answer>
            {!isPick && (
              <Answer isPrimary action={() => ({ do: 'done', id })}>
                Done
              </Answer>
            )}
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
            <Answer action={() => ({ do: 'deny', id })}>Deny</Answer>
            <Answer isPrimary action={() => ({ do: 'confirm', id })}>
              Approve
            </Answer>
          </div>
        ))}
        {dialogs.map((each) => (
          <PageDialog key={JSON.stringify(each)} {...each} isShown={isShown(each)}>
            {!isShown(each) && showButton(each)}
          </PageDialog>
        ))}
      </Answering>
    </section>
  );
}
