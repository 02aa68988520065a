// Extra certificate authorities, trusted by one profile through the preference behind Chrome's CACertificates policy.
import { X509Certificate } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { exists, firstThatExists, readNamedFile } from '../../base/named-file.ts';
import type { Settings } from '../../settings/table.ts';

const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const LARGEST_FILE_MB = 4;
const PEM = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g;

/** Each as base64 DER. */
async function readCertificates(path: string): Promise<string[]> {
  const refusal = (reason: string) =>
    new ReinsError('usage', `Cannot use ${path} as certificate authorities: ${reason}.`);
  const bytes = await readNamedFile(path, LARGEST_FILE_MB, { takesPipe: true }).catch((error: unknown) => {
    throw refusal(messageOf(error));
  });
  const blocks = [...new TextDecoder().decode(bytes).matchAll(PEM)].map(([, body = '']) => Buffer.from(body, 'base64'));
  try {
    return (blocks.length ? blocks : [bytes]).map((der) => new X509Certificate(der).raw.toString('base64'));
  } catch {
    throw refusal('it holds no certificate in PEM or DER form');
  }
}

/** On macOS and Windows the browser reads the system's store by itself. */
async function systemBundle(env: Environment): Promise<string | undefined> {
  if (process.platform !== 'linux') return undefined;
  const bundle = env.SSL_CERT_FILE || (await firstThatExists(SYSTEM_BUNDLES));
  if (bundle) return bundle;
  throw new ReinsError('usage', 'Found no bundle of certificates for --use-system-ca.', { hint: 'Set SSL_CERT_FILE.' });
}

export async function extraCertificates({ caCert, noCaCert, useSystemCa }: Settings, env: Environment) {
  const paths = [!noCaCert && caCert, useSystemCa && (await systemBundle(env))];
  return (await Promise.all(paths.map((path) => (path ? readCertificates(path) : [])))).flat();
}

/** Call it only while no browser uses the folder. An empty list takes back what an earlier call added. */
export async function trustCertificates(dataFolder: string, certificates: string[]): Promise<void> {
  const marker = join(dataFolder, 'reins-added-certificates');
  if (!certificates.length && !(await exists(marker))) return;
  const path = join(dataFolder, 'Default', 'Preferences');
  const preferences = ((await exists(path)) ? JSON.parse(await readFile(path, 'utf8')) : {}) as {
    certificates?: object;
  };
  preferences.certificates = { ...preferences.certificates, ca_certificates: certificates };
  await mkdir(join(dataFolder, 'Default'), { recursive: true });
  await writeFile(marker, '');
  await writeFile(path, JSON.stringify(preferences), { mode: 0o600 });
  if (!certificates.length) await rm(marker);
}
