// Extra certificate authorities, trusted by one profile through the preference behind Chrome's CACertificates policy.
import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ReinsError } from '../base/errors.ts';

const PEM = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g;

/** Each as base64 DER. */
export function readCertificates(path: string): string[] {
  try {
    const bytes = readFileSync(path);
    const blocks = [...new TextDecoder().decode(bytes).matchAll(PEM)].map(([, body = '']) =>
      Buffer.from(body, 'base64'),
    );
    return (blocks.length ? blocks : [bytes]).map((der) => new X509Certificate(der).raw.toString('base64'));
  } catch (error) {
    const reason = existsSync(path) ? 'it holds no certificate in PEM or DER form' : messageOf(error);
    throw new ReinsError('usage', `Cannot use ${path} for --ca-cert: ${reason}.`);
  }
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
