// The chosen tab: its address, its prompts and its picture.
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Area, type HandoffView, LONGEST_NOTE, type Outcome, type TabView } from '../protocol.ts';
import type { Act } from './api.ts';
import { IS_TOUCH } from './input.ts';
import { LiveView } from './live-view.tsx';
import { FileRequest, SignIn } from './page-prompts.tsx';
import { IconButton } from './parts.tsx';

interface Props {
  session: string;
  tab: TabView;
  /** The one that takes in this tab. */
  handoff: HandoffView | undefined;
  isLive: boolean;
  act: Act;
}

function Caption({ mode, isHandedOver }: { mode: 'watching' | 'pointing' | 'controlling'; isHandedOver: boolean }) {
  if (mode === 'watching') return 'You are watching. Take control to click and type.';
  if (mode === 'pointing')
    return IS_TOUCH ? 'Tap an element, or hold and drag to draw a box.' : 'Click an element, or drag to draw a box.';
  const agents = isHandedOver ? 'The agent waits.' : 'Agents can still act.';
  if (IS_TOUCH) return `Tap, swipe to scroll, or hold to drag. ${agents}`;
  return (
    <>
      Your mouse and keyboard reach the page. <kbd>Shift</kbd>+<kbd>Esc</kbd> leaves it. {agents}
    </>
  );
}

function PickForm({ id, label, act }: { id: string; label: string | undefined; act: Act }) {
  const note = useRef<HTMLInputElement>(null);
  const submit = (event: Event) => {
    event.preventDefault();
    if (label) void act({ do: 'done', id, note: note.current?.value });
  };
  return (
    <form class="toolbar pick" onSubmit={submit}>
      <p role="status">{label ? <code>{label}</code> : 'Nothing is chosen yet.'}</p>
      <input ref={note} aria-label="Note" placeholder="A note (optional)" autocomplete="off" maxLength={LONGEST_NOTE} />
      <button type="submit" class="primary" disabled={!label}>
        Send to the agent
      </button>
    </form>
  );
}

export function TabPane({ session, tab, handoff, isLive, act }: Props) {
  const [hasTaken, setTaken] = useState(false);
  const [draft, setDraft] = useState<string>();
  const [mark, setMark] = useState<Partial<Outcome['mark']>>();
  const address = useRef<HTMLInputElement>(null);
  const place = { session, tab: tab.id };
  const isPick = handoff?.isPick && handoff.tab === tab.id;
  const isGiven = handoff !== undefined && !isPick;
  const mode = isGiven || hasTaken ? 'controlling' : isPick ? 'pointing' : 'watching';
  useEffect(() => {
    setTaken(false);
    setMark(undefined);
  }, [handoff?.id]);
  const go = async (event: Event) => {
    event.preventDefault();
    if (draft && !(await act({ do: 'open', ...place, url: draft })).error) setDraft(undefined);
  };
  const point = async (area: Area) => {
    setMark({ box: area });
    if (handoff) setMark((await act({ do: 'mark', id: handoff.id, area })).mark);
  };
  const [take, release] = isPick ? ['Use the page', 'Point'] : ['Take control', 'Release control'];
  return (
    <section class={isGiven ? 'tab-pane given' : 'tab-pane'} aria-label="Live view">
      <form class="toolbar" onSubmit={go}>
        <IconButton icon="back" label="Back" onClick={() => act({ do: 'back', ...place })} />
        <IconButton icon="forward" label="Forward" onClick={() => act({ do: 'forward', ...place })} />
        <IconButton icon="reload" label="Reload" onClick={() => act({ do: 'reload', ...place })} />
        <input
          ref={address}
          aria-label="Address"
          spellcheck={false}
          readOnly={handoff !== undefined}
          value={draft ?? tab.url}
          onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          onBlur={() => setDraft(undefined)}
        />
        {!isGiven && (
          <button type="button" class={hasTaken ? 'primary' : ''} onClick={() => setTaken(!hasTaken)}>
            {hasTaken ? release : take}
          </button>
        )}
      </form>
      {mode === 'controlling' && tab.asksForLogin && <SignIn place={place} origin={tab.asksForLogin} act={act} />}
      {mode === 'controlling' && tab.asksForFiles && <FileRequest place={place} {...tab.asksForFiles} act={act} />}
      <LiveView
        {...place}
        mode={mode}
        isLive={isLive}
        fitsFor={isGiven ? handoff.id : undefined}
        marked={mode === 'pointing' ? mark?.box : undefined}
        onPoint={point}
        onScroll={() => mark?.box && setMark({ label: mark.label })}
        onLeave={() => address.current?.focus()}
      >
        <Caption mode={mode} isHandedOver={handoff !== undefined} />
      </LiveView>
      {isPick && <PickForm id={handoff.id} label={mark?.label} act={act} />}
    </section>
  );
}
