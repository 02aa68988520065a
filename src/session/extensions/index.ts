import type { Operation } from '../../base/operation.ts';
import type { LaunchRequest } from '../../hosts/host.ts';
import type { Session } from '../session.ts';
import { inspection } from './inspection.ts';
import { logins } from './logins.ts';
import { network } from './network.ts';

/** Runs when a session starts, once it has a context and before it has a tab. A failure fails the start. */
export type SessionExtension = (op: Operation, session: Session, request: LaunchRequest) => Promise<void>;

export const EXTENSIONS: SessionExtension[] = [network, inspection, logins];
