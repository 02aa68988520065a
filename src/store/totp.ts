// One-time codes, by RFC 6238.
import { createHmac } from 'node:crypto';
import { ReinsError } from '../base/errors.ts';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const SHORTEST_KEY_BYTES = 10;

function refusal(problem: string): ReinsError {
  return new ReinsError('usage', `The TOTP secret ${problem}.`, {
    hint: 'Give the setup key or the otpauth:// address that the site shows beside its QR code, not a code.',
  });
}

function fromBase32(text: string): Buffer {
  const letters = text.replace(/[\s-]|=+\s*$/g, '').toUpperCase();
  if (/[^A-Z2-7]/.test(letters)) throw refusal('has characters other than A to Z and 2 to 7');
  const bits = [...letters].map((letter) => BASE32.indexOf(letter).toString(2).padStart(5, '0')).join('');
  const key = Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
  if (key.length < SHORTEST_KEY_BYTES) throw refusal('is too short');
  return key;
}

/** `secret` is a base32 key or an otpauth:// address. */
export function totpCode(secret: string, nowMs = Date.now()): string {
  const address = URL.parse(secret.trim());
  if (address && !/^otpauth:\/\/totp\b/i.test(address.href)) throw refusal('is not an otpauth://totp/ address');
  const given = (name: string) => address?.searchParams.get(name) || undefined;
  const algorithm = (given('algorithm') ?? 'sha1').toLowerCase();
  const digits = Number(given('digits') ?? 6);
  const period = Number(given('period') ?? 30);
  if (!/^sha(1|256|512)$/.test(algorithm) || ![6, 7, 8].includes(digits) || !(period >= 1))
    throw refusal('names an algorithm, a number of digits or a period that is not supported');
  const counter = Buffer.alloc(8);
  counter.writeBigUInt64BE(BigInt(Math.floor(nowMs / 1000 / period)));
  const digest = createHmac(algorithm, fromBase32(address ? (given('secret') ?? '') : secret))
    .update(counter)
    .digest();
  const number = digest.readUInt32BE((digest.at(-1) ?? 0) & 0xf) & 0x7fffffff;
  return String(number % 10 ** digits).padStart(digits, '0');
}
