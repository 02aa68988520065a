import { disposable, Emitter } from '../base/emitter.ts';
import { Sessions } from '../session/sessions.ts';
import type { Command, Family } from './command.ts';
import type { Reply } from './reply.ts';
import { followTyping } from './typed-secrets.ts';

/** One command, for those who watch. Its input may hold secrets. */
export interface Activity {
  id: number;
  command: Command;
  input: Record<string, unknown>;
  session: string;
  tab: string | undefined;
}

interface Daemon {
  /** Keeps it running without a session for this long; 0 is for ever. */
  linger(ms: number): void;
  /** Lets it end as soon as nothing else holds it. */
  stopLingering(): void;
  /** Ends it, once the commands under way have had a moment to reply. */
  stop(): void;
}

/** All that commands run against: a daemon has one, and so has a process that runs them itself. */
export class Runtime {
  readonly events = new Emitter<{
    idle: undefined;
    commandStarted: Activity;
    commandEnded: Activity & { reply: Reply; ms: number };
  }>();
  readonly sessions = new Sessions((line) => this.log(line));
  readonly families: Family[];
  /** By the name of each one's method in the library. */
  readonly commands: Map<string, Command>;
  readonly log: (line: string) => void;
  /** Set where the runtime is a daemon's. */
  daemon: Daemon | undefined;
  /** Commands under way that count against `maxCommands`. */
  load = 0;
  #holds = 0;

  constructor(families: Family[], log: (line: string) => void = () => {}) {
    this.families = families;
    this.commands = new Map(families.flatMap((family) => Object.entries(family.commands)));
    this.log = log;
    this.sessions.events.on('ended', () => this.#checkIdle());
    followTyping(this);
  }

  get isIdle(): boolean {
    return !this.#holds && this.sessions.isEmpty;
  }

  /** Keeps the daemon running, even without a session, until disposed of. */
  hold(): Disposable {
    this.#holds++;
    return disposable(() => {
      this.#holds--;
      this.#checkIdle();
    });
  }

  #checkIdle(): void {
    if (this.isIdle) this.events.emit('idle', undefined);
  }
}
