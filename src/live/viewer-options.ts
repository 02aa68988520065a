// What any viewer of a session needs from the runtime.

import { Operation } from '../base/operation.ts';
import { maskForViewers } from '../pipeline/redact.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import type { Session } from '../session/session.ts';

export function viewerOptionsOf(runtime: Runtime, session: Session) {
  return {
    session,
    isRecording: () => session.isRecording,
    mask: (text: string) => maskForViewers(runtime, session, text),
    onInput() {
      using op = new Operation(1000);
      using _attended = runtime.sessions.markInUse(op, session.name, undefined);
    },
  };
}
