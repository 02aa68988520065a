// What the kinds of control have in common.
import { ReinsError } from '../../base/errors.ts';
import { quote, shorten } from '../../base/text.ts';
import type { Control, Kind } from '../../inpage/controls/protocol.ts';
import { describe } from '../describe.ts';
import type { Proof } from '../input/proof.ts';
import type { PageCall, Target } from '../targets.ts';

/** One value for one control. */
export interface Entry {
  target: Target;
  text: string;
  isSecret: boolean;
  /** It is one of several, so nobody will pick from its suggestions afterwards. */
  isInForm: boolean;
}

export interface Outcome extends Proof {
  /** What the control made of the text, where that differs from it. Of a secret, only the length. */
  kept?: string;
  secret?: boolean;
}

/** Reads the control back once the page has settled. It throws if the value did not take, after putting the old one back. */
export type Check<Result = Outcome> = () => Promise<Result>;

export interface Handler<Of extends Kind> {
  /** Whether the text is meant for a control of this kind. If not, the next kind is asked. */
  takes?(control: Control<Of>, entry: Entry): boolean;
  set(call: PageCall, control: Control<Of>, entry: Entry): Promise<Check>;
}

/** How long a widget gets for one step of its own, such as opening. */
export const STEP_MS = 1500;

/** Errors name a control as its caller did, whichever of its parts is at fault. */
export const partOf = (target: Target, id: number): Target => ({ ...target, id });

export const shown = (text: string) => quote(shorten(text, 200));

export const holding = (text: string) => (text ? `It holds ${shown(text)}` : 'It is empty');

export function notTaken({ target, text, isSecret }: Entry, state: string, hint?: string): ReinsError {
  const given = isSecret ? 'the text' : quote(shorten(text, 60));
  return new ReinsError('not_verified', `${describe(target)} did not take ${given}. ${state}.`, { hint });
}
