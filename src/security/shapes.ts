// What a secret looks like, without the secret: enough to rebuild a call, not to replay one.
import { count } from '../base/text.ts';

const SCHEME = /^(Basic|Bearer|Digest|DPoP|Negotiate|NTLM|OAuth|Token|AWS4-HMAC-SHA256) +(\S.*)$/is;

function shapeOfToken(value: string): string {
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)) return '<uuid>';
  if (/^eyJ[\w-]+\.[\w-]+\.[\w-]*$/.test(value)) return `<jwt, ${value.length} chars>`;
  if (/^\d+$/.test(value)) return `<${count(value.length, 'digit')}>`;
  if (/^[\da-f]{16,}$/i.test(value)) return `<${value.length} hex>`;
  return value ? `<${count(value.length, 'char')}>` : '<empty>';
}

/** Such as `<32 hex>` or `Bearer <48 chars>`. Only a well-known scheme is kept, since any other word may be secret. */
export function shapeOf(value: string): string {
  const [, scheme, token] = SCHEME.exec(value) ?? [];
  return token ? `${scheme} ${shapeOfToken(token)}` : shapeOfToken(value);
}

/** The value of a Cookie or Set-Cookie header, such as `<2 pairs, 28 bytes>`. */
export function shapeOfPairs(value: string): string {
  const pairs = value.split(/[;\n]/).filter((part) => part.includes('='));
  return `<${count(pairs.length, 'pair')}, ${count(Buffer.byteLength(value), 'byte')}>`;
}

/** Cookies or storage items, with a shape in place of each value. */
export const shaped = <Item extends { value: string }>(items: Item[]) =>
  items.map((item) => ({ ...item, value: shapeOf(item.value) }));
