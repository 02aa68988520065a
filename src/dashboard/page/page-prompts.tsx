// What a browser would ask outside the page, and so outside its picture.
import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Outcome, TabLocation, TabView } from '../protocol.ts';
import { Answer } from './answer.tsx';
import { type Act, upload } from './api.ts';
import { Problem } from './parts.tsx';

type Place = Required<TabLocation>;

interface DialogProps extends Place {
  dialog: NonNullable<TabView['dialog']>;
  isShown: boolean;
  children: ComponentChildren;
}

export function PageDialog({ session, tab, dialog, isShown, children }: DialogProps) {
  const field = useRef<HTMLInputElement>(null);
  const answer = (accept: boolean) => () =>
    ({ do: 'dialog', session, tab, accept, text: field.current?.value }) as const;
  return (
    <form class="banner">
      <p role="alert">
        <strong>{isShown ? 'The page asks' : `Tab ${tab} of ${session} asks`}</strong>{' '}
        {dialog.type === 'beforeunload' ? 'Leave this page?' : dialog.message}
      </p>
      {dialog.type === 'prompt' && <input ref={field} aria-label="Your answer" defaultValue={dialog.defaultPrompt} />}
      {children}
      <Answer action={answer(false)}>Dismiss</Answer>
      <Answer isPrimary action={answer(true)}>
        Accept
      </Answer>
    </form>
  );
}

export function SignIn({ place, origin, act }: { place: Place; origin: string; act: Act }) {
  const submit = (form: HTMLFormElement) => {
    const field = (name: string) => String(new FormData(form).get(name));
    void act({ do: 'signIn', ...place, username: field('username'), password: field('password') });
  };
  return (
    <form
      class="banner"
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      <p>
        <strong>The site asks you to sign in</strong> {origin}
      </p>
      <input name="username" aria-label="User name" placeholder="User name" autocomplete="off" autocapitalize="off" />
      <input name="password" aria-label="Password" placeholder="Password" autocomplete="off" type="password" />
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}

export function FileRequest({ place, isMultiple, act }: { place: Place; isMultiple: boolean; act: Act }) {
  const input = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState<Outcome | 'sending'>({});
  async function give(files: File[]) {
    setOutcome('sending');
    for (const [index, file] of files.entries()) {
      const sent = await upload(place, file, index === 0);
      if (sent.error) return setOutcome(sent);
    }
    if (files.length) await act({ do: 'giveFiles', ...place });
    setOutcome({});
  }
  return (
    <div class="banner">
      <p role="alert">
        <strong>The page asks for {isMultiple ? 'files' : 'a file'}</strong> {outcome === 'sending' && 'Sending…'}
      </p>
      {outcome !== 'sending' && <Problem {...outcome} />}
      <input
        ref={input}
        type="file"
        hidden
        multiple={isMultiple}
        onChange={({ currentTarget }) => {
          void give([...(currentTarget.files ?? [])]);
          currentTarget.value = '';
        }}
      />
      <button type="button" onClick={() => act({ do: 'giveNoFiles', ...place })}>
        Cancel
      </button>
      <button type="button" class="primary" disabled={outcome === 'sending'} onClick={() => input.current?.click()}>
        Choose…
      </button>
    </div>
  );
}

export interface List {
  label: string;
  options: { text: string; group: string; isDisabled: boolean; isSelected: boolean }[];
}

/** From this many options on, the list can be searched. */
const LONG_LIST = 12;

/** Stands in for a native dropdown. `onClose` gets the index of the option that was chosen, if any. */
export function OptionList({ label, options, onClose }: List & { onClose(index?: number): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [search, setSearch] = useState('');
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('[aria-selected=true]')?.focus();
  }, []);
  const move = (event: KeyboardEvent) => {
    const all = [...(dialog.current?.querySelectorAll<HTMLElement>('[role=option]:enabled') ?? [])];
    const at = all.indexOf(event.target as HTMLElement);
    const next = { ArrowDown: all[at + 1], ArrowUp: all[at - 1] }[event.key];
    if (next) event.preventDefault();
    // A letter goes to the search field, where there is one.
    (next ?? (/^\S$/u.test(event.key) ? dialog.current?.querySelector('input') : undefined))?.focus();
  };
  const found = [...options.entries()].filter(([, { text }]) => text.toLowerCase().includes(search.toLowerCase()));
  return (
    <dialog
      ref={dialog}
      class="options"
      aria-labelledby="options"
      onKeyDown={move}
      onClose={({ currentTarget: { returnValue } }) => onClose(returnValue ? Number(returnValue) : undefined)}
    >
      <h2 id="options">{label || 'Choose an option'}</h2>
      {options.length >= LONG_LIST && (
        <input
          aria-label="Search"
          placeholder="Search"
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
      )}
      <div role="listbox" aria-labelledby="options">
        {found.map(([index, { text, group, isDisabled, isSelected }]) => (
          <button
            type="button"
            role="option"
            key={index}
            aria-selected={isSelected}
            disabled={isDisabled}
            onClick={() => dialog.current?.close(String(index))}
          >
            {text} {group && <span class="meta">{group}</span>}
          </button>
        ))}
      </div>
      <button type="button" onClick={() => dialog.current?.close()}>
        Cancel
      </button>
    </dialog>
  );
}
