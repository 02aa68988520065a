// Extra certificate authorities, trusted by one profile through the preference behind Chrome's CACertificates policy.
import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import type { Settings } from '../../settings/table.ts';

const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const PEM = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g;

/** Each as base64 DER. */
function readCertificates(path: string): string[] {
  try {
    const bytes = readFileSync(path);
    const blocks = [...new TextDecoder().decode(bytes).matchAll(PEM)].map(([, body = '']) =>
      Buffer.from(body, 'base64'),
    );
    return (blocks.length ? blocks : [bytes]).map((der) => new X509Certificate(der).raw.toString('base64'));
  } catch (error) {
    const reason = existsSync(path) ? 'it holds no certificate in PEM or DER form' : messageOf(error);
    throw new ReinsError('usage', `Cannot use ${path} as certificate authorities: ${reason}.`);
  }
}

/** On macOS and Windows the browser reads the system's store by itself. */
function systemBundle(env: Environment): string | undefined {
  if (process.platform !== 'linux') return undefined;
  const bundle = env.SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync);
  if (bundle) return bundle;
  throw new ReinsError('usage', 'Found no bundle of certificates for --use-system-ca.', { hint: 'Set SSL_CERT_FILE.' });
}

export function extraCertificates({ caCert, noCaCert, useSystemCa }: Settings, env: Environment): string[] {
  return [!noCaCert && caCert, useSystemCa && systemBundle(env)].flatMap((path) =>
    path ? readCertificates(path) : [],
  );
}

/** Call it only while no browser uses the folder. An empty list takes back what an earlier call added. */
export function trustCertificates(dataFolder: string, certificates: string[]): void {
  const marker = join(dataFolder, 'reins-added-certificates');
  if (!certificates.length && !existsSync(marker)) return;
  const path = join(dataFolder, 'Default', 'Preferences');
  const preferences = (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {}) as { certificates?: object };
  preferences.certificates = { ...preferences.certificates, ca_certificates: certificates };
  mkdirSync(join(dataFolder, 'Default'), { recursive: true });
  writeFileSync(marker, '');
  writeFileSync(path, JSON.stringify(preferences), { mode: 0o600 });
  if (!certificates.length) rmSync(marker);
}
