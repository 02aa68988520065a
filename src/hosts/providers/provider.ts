// What each vendor's file supplies. Connecting, releasing and reporting are the same for all, in host.ts.
import type { Operation } from '../../base/operation.ts';
import type { LaunchRequest } from '../host.ts';
import type { VendorApi } from './api.ts';

/** All that is needed to stop a browser. It is written to disk, so it holds no secret. */
export interface RentalHandle {
  id: string;
  /** The vendor's address for stopping the browser, or the resource that the browser belongs to. */
  place?: string;
}

export interface Rental {
  /** Undefined if the browser ends with its socket. */
  handle?: RentalHandle;
  /** Called once the handle is recorded, so that a reply without an address still has its browser stopped. */
  socket(): Promise<{ url: string; headers?: Record<string, string> }>;
  /** Keeps the vendor from taking the browser for idle. `beat` gives false once the browser has gone. */
  heartbeat?: { everyMs: number; beat(op: Operation): Promise<boolean> };
  /** Runs before the browser is stopped, which happens even if it fails. */
  saveProfile?(op: Operation): Promise<unknown>;
}

export interface Provider {
  api: VendorApi;
  /** Chromium, unless it says otherwise. */
  engine?: 'chrome' | 'firefox';
  /** Tells one account at the same address from another. Only its hash is kept. */
  account: string;
  create(op: Operation): Promise<Rental>;
  /** Succeeds if the browser has already gone. */
  stop(op: Operation, handle: RentalHandle): Promise<unknown>;
}

export type ProviderFactory = (request: LaunchRequest) => Provider;
