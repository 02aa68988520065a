import { useEffect, useRef, useState } from 'preact/hooks';
import type { Outcome, State } from '../protocol.ts';
import { act } from './api.ts';
import { Problem } from './parts.tsx';

interface Props {
  choices: State['choices'];
  /** With the outcome, if a session was started. Its first page may have failed. */
  onClose(outcome?: Outcome): void;
}

export function NewSession({ choices, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [outcome, setOutcome] = useState<Outcome | 'starting'>({});
  useEffect(() => dialog.current?.showModal(), []);

  async function create(form: HTMLFormElement) {
    const field = (name: string) => String(new FormData(form).get(name)).trim() || undefined;
    const session = field('session') ?? '';
    setOutcome('starting');
    const result = await act({
      do: 'create',
      session,
      url: field('url'),
      engine: field('engine'),
      provider: field('provider'),
    });
    setOutcome(result);
    if (result.session) onClose(result);
  }

  return (
    <dialog ref={dialog} aria-labelledby="new-session" onClose={() => onClose()}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (outcome !== 'starting') void create(event.currentTarget);
        }}
      >
        <h2 id="new-session">New session</h2>
        <label>
          Name
          <input name="session" required autocomplete="off" placeholder="research" />
        </label>
        <label>
          First page (optional)
          <input name="url" autocomplete="off" spellcheck={false} placeholder="example.com" />
        </label>
        <label>
          Engine
          <select name="engine">
            <option value="">As configured</option>
            {choices.engines.map((engine) => (
              <option key={engine}>{engine}</option>
            ))}
          </select>
        </label>
        <label>
          Provider (optional)
          <input name="provider" list="providers" autocomplete="off" placeholder="A cloud browser or a plugin" />
        </label>
        <datalist id="providers">
          {choices.providers.map((provider) => (
            <option key={provider} value={provider} />
          ))}
        </datalist>
        {outcome !== 'starting' && <Problem {...outcome} />}
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class="primary">
            {outcome === 'starting' ? 'Starting…' : 'Start'}
          </button>
        </div>
      </form>
    </dialog>
  );
}
