import { disposable, Emitter } from '../base/emitter.ts';
import type { ReinsError } from '../base/errors.ts';
import type { Box } from '../inpage/protocol.ts';
import { Confirmations } from '../security/confirmations.ts';
import type { SecretSet } from '../security/secrets.ts';
import type { Session } from '../session/session.ts';
import { Sessions } from '../session/sessions.ts';
import type { Tab } from '../session/tab.ts';
import type { Pending } from './checks/confirmation.ts';
import type { Command, Family } from './command.ts';
import type { Reply } from './reply.ts';

/** One command, for those who watch. Its input may hold secrets. */
export interface CommandRun {
  id: number;
  command: Command;
  input: Record<string, unknown>;
  /** The texts of its secret arguments. */
  secretInput: SecretSet;
  session: string;
  tab: string | undefined;
  /** The agent's name, or the part of the dashboard that gave the command. */
  who: string | undefined;
}

/** A tab that an agent has handed to a person. */
export interface Handoff {
  id: string;
  session: Session;
  tab: Tab;
  message: string;
  expiresAt: number;
  /** By what each puts back. They run when the hand-off ends, before the page is read for the agent. */
  readonly cleanUps: Map<object, () => Promise<unknown>>;
  /** Where the person is asked to point: chooses what is at a point or in a box, and says what that is. */
  mark?(area: Box): Promise<{ box: Box; label: string }>;
  /** Ends it, with what the person wrote. Throws if they have yet to point. */
  finish(note: string): void;
  /** Ends it, and fails the agent's command. */
  fail(error: ReinsError): void;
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
    commandStarted: CommandRun;
    commandAsked: CommandRun & { confirmationId: string };
    /** A request that no running command set off waits for a confirmation. `line` holds no secret. */
    pageAsked: { session: string; tab: string; line: string; confirmationId: string };
    commandEnded: CommandRun & { reply: Reply; ms: number };
  }>();
  readonly sessions = new Sessions();
  readonly running = new Set<CommandRun>();
  /** Actions that wait for a person's yes. */
  readonly confirmations = new Confirmations<Pending>();
  readonly handoffs = new Set<Handoff>();
  readonly families: Family[];
  /** By the name of each one's method in the library. */
  readonly commands: Map<string, Command>;
  /** Set where the runtime is a daemon's. */
  daemon: Daemon | undefined;
  /** Commands under way that count against `maxCommands`. */
  load = 0;
  #holds = 0;

  constructor(families: Family[]) {
    this.families = families;
    this.commands = new Map(families.flatMap((family) => Object.entries(family.commands)));
    this.sessions.events.on('ended', () => this.#checkIdle());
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
