// What any viewer of a session needs from the runtime.
import { Operation } from '../base/operation.ts';
import { isRecording } from '../commands/families/record/index.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import { maskForOnlookers } from '../pipeline/typed-secrets.ts';
import type { Session } from '../session/session.ts';

export function onlookerOf(runtime: Runtime, session: Session) {
  return {
    session,
    isRecording: () => isRecording(session),
    mask: (text: string) => maskForOnlookers(runtime, session, text),
    onInput() {
      using op = new Operation(1000);
      using _attended = runtime.sessions.attend(op, session.name, undefined);
    },
  };
}
