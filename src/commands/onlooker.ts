// What any viewer of a session needs from the runtime.
import { Operation } from '../base/operation.ts';
import type { Session } from '../session/session.ts';
import { isRecording } from './families/record/index.ts';
import type { Runtime } from './runtime.ts';
import { maskForOnlookers } from './typed-secrets.ts';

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
