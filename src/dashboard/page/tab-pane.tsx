// The chosen tab: its address, its dialog and its picture.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { TabView } from '../protocol.ts';
import type { Act } from './api.ts';
import { LiveView } from './live-view.tsx';
import { IconButton } from './parts.tsx';

interface Props {
  session: string;
  tab: TabView;
  isHandedOver: boolean;
  act: Act;
}

function PageDialog({ session, tab: { id, dialog }, act }: Omit<Props, 'isHandedOver'>) {
  const field = useRef<HTMLInputElement>(null);
  const answer = (accept: boolean) => act({ do: 'dialog', session, tab: id, accept, text: field.current?.value });
  const submit = (event: Event) => {
    event.preventDefault();
    void answer(true);
  };
  return (
    <form class="banner" onSubmit={submit}>
      <p role="alert">
        <strong>The page asks</strong> {dialog?.type === 'beforeunload' ? 'Leave this page?' : dialog?.message}
      </p>
      {dialog?.type === 'prompt' && <input ref={field} aria-label="Your answer" defaultValue={dialog.defaultPrompt} />}
      <button type="button" onClick={() => answer(false)}>
        Dismiss
      </button>
      <button type="submit" class="primary">
        Accept
      </button>
    </form>
  );
}

export function TabPane({ session, tab, isHandedOver, act }: Props) {
  const [hasTaken, setTaken] = useState(false);
  const [draft, setDraft] = useState<string>();
  const address = useRef<HTMLInputElement>(null);
  const place = { session, tab: tab.id };
  const isControlled = isHandedOver || hasTaken;
  useEffect(() => setTaken(false), [isHandedOver]);
  const go = async (event: Event) => {
    event.preventDefault();
    if (draft && !(await act({ do: 'open', ...place, url: draft })).error) setDraft(undefined);
  };
  return (
    <section class="tab-pane" aria-label="Live view">
      <form class="toolbar" onSubmit={go}>
        <IconButton icon="back" label="Back" onClick={() => act({ do: 'back', ...place })} />
        <IconButton icon="forward" label="Forward" onClick={() => act({ do: 'forward', ...place })} />
        <IconButton icon="reload" label="Reload" onClick={() => act({ do: 'reload', ...place })} />
        <input
          ref={address}
          aria-label="Address"
          spellcheck={false}
          readOnly={isHandedOver}
          value={draft ?? tab.url}
          onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          onBlur={() => setDraft(undefined)}
        />
        {!isHandedOver && (
          <button type="button" class={hasTaken ? 'primary' : ''} onClick={() => setTaken(!hasTaken)}>
            {hasTaken ? 'Release control' : 'Take control'}
          </button>
        )}
      </form>
      {tab.dialog && <PageDialog session={session} tab={tab} act={act} />}
      <LiveView {...place} isControlled={isControlled} onLeave={() => address.current?.focus()} />
      <p class="caption">
        {isControlled ? (
          <>
            Your mouse and keyboard reach the page. <kbd>Shift</kbd>+<kbd>Esc</kbd> leaves it.{' '}
            {isHandedOver ? 'The agent waits.' : 'Agents can still act.'}
          </>
        ) : (
          'You are watching. Take control to click and type.'
        )}
      </p>
    </section>
  );
}
