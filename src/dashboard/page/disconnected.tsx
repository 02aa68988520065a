// What the page shows in place of the daemon's state.
import { type ConnectionStatus, isGuest } from './api.ts';
import { Empty } from './parts.tsx';

const NOT_ANSWERING = ['The dashboard is not answering', 'This page keeps trying. If it was stopped, run'];
const FOR_OWNER = {
  locked: ['This page needs its link', 'The link is missing or has ended. Get a new one with'],
  refused: ['This address is not allowed', 'Behind a proxy, start it with', ' --dashboard-url ADDRESS'],
  ended: NOT_ANSWERING,
  lost: NOT_ANSWERING,
};

const ENDED = ['The hand-off has ended', 'The agent has the tab again. You can close this page.'];
const FOR_GUEST = {
  locked: ENDED,
  refused: ['This address is not allowed', 'Open the link exactly as the agent gave it.'],
  ended: ENDED,
  lost: ['Reconnecting…', 'The hand-off cannot be reached, and may have ended. This page keeps trying.'],
};

export function Disconnected({ connection }: { connection: ConnectionStatus }) {
  if (connection === 'connecting' || connection === 'live') return <Empty title="Connecting…" />;
  const [title = '', text, option] = (isGuest ? FOR_GUEST : FOR_OWNER)[connection];
  return (
    <Empty title={title}>
      <p>{text}</p>
      {!isGuest && <kbd>reins dashboard start{option}</kbd>}
    </Empty>
  );
}
