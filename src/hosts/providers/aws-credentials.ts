import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { oneLine } from '../../base/text.ts';
import { variablesIn } from './variables.ts';

const LOOK_UP_LIMIT_MS = 20_000;
const RENEW_BEFORE_MS = 300_000;
const LOOK_UP = `
  const { parentPort, workerData } = process.getBuiltinModule('node:worker_threads');
  import(workerData).then((sdk) => sdk.defaultProvider()()).then((found) => parentPort.postMessage(found));`;

interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}

/** The SDK reads `process.env`, which in the daemon is that of whoever started it. A worker can have the caller's. */
async function askSdk(env: Environment): Promise<AwsCredentials> {
  const workerData = import.meta.resolve('@aws-sdk/credential-provider-node');
  const worker = new Worker(LOOK_UP, { eval: true, env, workerData, stdout: true, stderr: true });
  try {
    const [found] = await once(worker, 'message', { signal: AbortSignal.timeout(LOOK_UP_LIMIT_MS) });
    return found as AwsCredentials;
  } catch (error) {
    // A parser's complaint quotes what a credential process printed.
    const reason = oneLine(messageOf(error).replace(/Unexpected token.*/s, 'They are not valid JSON.'));
    throw new ReinsError('no_credentials', `Found no AWS credentials: ${reason}`, {
      hint: 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. An SSO profile needs `aws sso login`.',
    });
  } finally {
    void worker.terminate();
  }
}

/** A session can outlast temporary credentials, so they are looked up again when they are about to expire. */
export function awsCredentials(env: Environment): () => Promise<AwsCredentials> {
  const { text } = variablesIn(env);
  const accessKeyId = text('AWS_ACCESS_KEY_ID');
  const secretAccessKey = text('AWS_SECRET_ACCESS_KEY');
  let known: AwsCredentials | undefined =
    accessKeyId && secretAccessKey
      ? { accessKeyId, secretAccessKey, sessionToken: text('AWS_SESSION_TOKEN') }
      : undefined;
  return async () => {
    if (!known || Number(known.expiration ?? Number.POSITIVE_INFINITY) < Date.now() + RENEW_BEFORE_MS)
      known = await askSdk(env);
    return known;
  };
}
