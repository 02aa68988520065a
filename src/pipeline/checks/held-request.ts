// A request that waits for a yes, in words that a person can judge.
import { count, oneLine, shorten } from '../../base/text.ts';
import type { OutgoingRequest } from '../../engines/capabilities.ts';
import { trafficView } from '../../security/traffic-shapes.ts';
import type { Session } from '../../session/session.ts';
import { Redactor } from '../redact.ts';

const LONGEST_URL = 1000;
const LONGEST_BODY = 2000;
/** More is read than is shown, so that no secret is cut in two before it has been masked. */
const BYTES_READ = 64_000;
const PART = /^--.*\r\ncontent-disposition: form-data; name="(.*?)"(?:; filename="(.*)")?\r\n(?:.+\r\n)*\r\n/gim;

/** Each field as `name=value`, and each file by its name alone. */
function fieldsOf(multipart: string): string {
  const heads = [...multipart.matchAll(PART)];
  const fields = heads.map(({ 0: head, 1: name, 2: file, index }, at) => {
    const value = multipart.slice(index + head.length, heads[at + 1]?.index).replace(/\r\n(--.*--\r\n)?$/, '');
    return `${name}=${file === undefined ? value : `<file ${file}>`}`;
  });
  return fields.join(' · ') || multipart;
}

async function describeBody({ headers, readBody }: OutgoingRequest, mask: (text: string) => string): Promise<string> {
  const body = await readBody();
  if (!body) return 'The browser does not show its body.';
  const { bytes, isWhole } = body;
  const type = headers['content-type'] ?? '';
  const isMultipart = /^multipart\/form-data/i.test(type);
  const read = bytes.toString('utf8', 0, BYTES_READ);
  if (!isMultipart && /[\0\ufffd]/.test(read.slice(0, LONGEST_BODY)))
    return `<${count(bytes.length, 'byte')} of ${oneLine(type) || 'data'}>`;
  const masked = mask(trafficView(false).body(read, type));
  const text = isMultipart ? fieldsOf(masked) : masked;
  const isCut = text.length > LONGEST_BODY || bytes.length > BYTES_READ;
  const rest = isCut ? ` (cut short, of ${count(bytes.length, 'byte')})` : '';
  return (
    oneLine(shorten(text, LONGEST_BODY)) + rest + (isWhole || isMultipart ? '' : ' (and a file that is not shown)')
  );
}

/** The method and the address, and on a second line the body. */
export async function describeHeld(session: Session, request: OutgoingRequest): Promise<string> {
  const { maskAll } = Redactor.of(session);
  const address = maskAll(trafficView(false).url(request.url));
  const lines = [oneLine(`${request.method} ${shorten(address, LONGEST_URL)}`), await describeBody(request, maskAll)];
  return lines.filter(Boolean).join('\n');
}
