// Buttons that answer a question. An answered question leaves, and the next slides under the pointer, so each press
// must be meant for the question that it lands on.
import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Action } from '../protocol.ts';
import type { Act } from './api.ts';

/** Longer than a double click or a double tap. */
const SETTLING_MS = 600;

const Answers = createContext<{ isReady: boolean; answer(action: Action): void }>({ isReady: false, answer() {} });

/** `questions` changes whenever one comes or goes. Its answers take no press for a moment after that, or after a press. */
export function Answering({ questions, act, children }: { questions: string; act: Act; children: ComponentChildren }) {
  const [presses, setPresses] = useState(0);
  const [readyFor, setReadyFor] = useState('');
  const now = `${presses} ${questions}`;
  useEffect(() => {
    const timer = setTimeout(() => setReadyFor(now), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [now]);
  const isReady = readyFor === now;
  const answer = (action: Action) => {
    if (!isReady) return;
    setPresses(presses + 1);
    void act(action);
  };
  return <Answers.Provider value={{ isReady, answer }}>{children}</Answers.Provider>;
}

interface Props {
  action(): Action;
  /** In a form, Enter presses this one. */
  isPrimary?: boolean;
  children: ComponentChildren;
}

export function Answer({ action, isPrimary, children }: Props) {
  const { isReady, answer } = useContext(Answers);
  return (
    <button
      type={isPrimary ? 'submit' : 'button'}
      class={isPrimary ? 'primary' : ''}
      aria-disabled={!isReady}
      onClick={(event) => {
        event.preventDefault();
        if (event.detail < 2) answer(action());
      }}
    >
      {children}
    </button>
  );
}
