// The tabs that agents have handed to a person.
import type { ReinsError } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import type { Runtime } from '../../pipeline/runtime.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../session/tab.ts';

export interface Handoff {
  id: string;
  session: Session;
  tab: Tab;
  message: string;
  expiresAt: number;
  /** With an error, the agent's command fails. */
  end(error?: ReinsError): void;
}

export const handoffsOf = stateOf((_: Runtime) => new Set<Handoff>());
