import type { Environment } from '../base/home.ts';

/** Node reads the first two only as it starts, and without them no cloud could be reached from behind some firewalls. */
const KEPT = /^NODE_(EXTRA_CA_CERTS|USE_SYSTEM_CA|V8_COVERAGE)$/i;

/** The daemon serves every caller, so the first one's preloaded code, heap limit or unchecked TLS must not become its own. */
export function daemonEnvironment(env: Environment): Environment {
  const shared = Object.entries(env).filter(([name]) => !/^NODE_/i.test(name) || KEPT.test(name));
  return { ...Object.fromEntries(shared), NODE_OPTIONS: env.REINS_NODE_OPTIONS };
}
