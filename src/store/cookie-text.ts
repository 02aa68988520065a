// Cookies as people copy them: a cURL command, a Cookie header, JSON, or a Netscape cookies.txt.
import { split } from 'shlex';
import type { Cookie } from '../engines/capabilities.ts';
import { type CookieScope, toCookie } from './cookie-record.ts';
import { isRecord, parseJson, Unreadable, unfenced } from './reading.ts';

const FORMATS = 'Give a "Copy as cURL" command, a Cookie header, a JSON array of cookies, or a cookies.txt.';
const NAME = /^[^\s=;,:"'\\\p{Cc}]([^\s=;,"\\\p{Cc}]*)$/u;
const CURL = /^(?:[$>] )?curl(?:\.exe)?\s/i;
/** The options of curl whose value could be taken for the address. */
const VALUED = /^(-[AdeFoTuXx]|--(data(-\w+)?|form|json|output|proxy|referer|request|user|user-agent))$/;

interface Found {
  records: unknown[];
  /** The address that a cURL command names. */
  url?: string;
}

/** Values stay as they are: decoding one would change what the site gets back. */
function fromHeader(header: string): unknown[] {
  return header
    .split(';')
    .filter((part) => part.trim())
    .map((part, index) => {
      const [, name = '', value = ''] = /^\s*([^=]*?)\s*=\s*(.*?)\s*$/.exec(part) ?? [];
      if (/^\s*(Path|Domain|Expires|Max-Age|SameSite)=|^\s*(HttpOnly|Secure)\s*$/.test(part) && index)
        throw new Unreadable(
          'it is a Set-Cookie header, with attributes',
          'Give those to `reins cookies set` as options.',
        );
      if (!NAME.test(name)) throw new Unreadable(`part ${index + 1} of its cookies is not NAME=VALUE`, FORMATS);
      return { name, value };
    });
}

function wordsOf(command: string): string[] {
  const isCmd = /\s\^"|\s\^[ \t]*\n/.test(command);
  // cmd drops a caret and keeps what follows, except between quotes that have no caret themselves.
  const line = isCmd
    ? command.replace(/ \^\s*\n|\^(.)|"[^"]*"/gs, (all, kept?: string) => kept ?? (all[0] === '"' ? all : ' '))
    : command.replace(/ \\\s*\n/g, ' ');
  try {
    return split(line);
  } catch {
    throw new Unreadable('a quote in its cURL command is never closed', 'Copy the whole command again.');
  }
}

function fromCurl(command: string): Found {
  if (/(^|\s)([“”‘’]|[–—]\w)/.test(command.replace(/'[^']*'|"[^"]*"/g, 'x')))
    throw new Unreadable('its cURL command has curly quotes or dashes', 'Copy it again, into a plain text editor.');
  const words = wordsOf(command.replace(CURL, ''));
  const headers: string[] = [];
  const addresses: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, option, attached] = /^(-[Hb]|--header(?:=|$)|--cookie(?:=|$))(.*)$/s.exec(word) ?? [];
    if (option) {
      const value = attached || words.shift() || '';
      const cookies = /^-(H|-h)/.test(option) ? /^\s*cookie\s*:(.*)$/is.exec(value)?.[1] : value;
      if (cookies) headers.push(cookies);
    } else if (CURL.test(`${word} `)) {
      throw new Unreadable('it holds several cURL commands', 'Keep the one for the site that you want.');
    } else if (VALUED.test(word)) words.shift();
    else if (/^https?:\/\//i.test(word)) addresses.push(word);
  }
  if (!headers.length)
    throw new Unreadable('its cURL command sends no cookies', 'Copy a request that was made while logged in.');
  if (!addresses.length) throw new Unreadable('its cURL command has no http or https address');
  return { records: headers.flatMap(fromHeader), url: addresses[0] };
}

function fromNetscape(lines: string[]): unknown[] {
  return lines.flatMap((line, index) => {
    if (!line.trim() || /^\s*#(?!HttpOnly_)/.test(line)) return [];
    const cells = line.trimStart().split('\t');
    const [host = '', subdomains = '', path, secure, expires, name, value = ''] = cells;
    if (cells.length < 6 || cells.slice(7).some((cell) => cell.trim()) || !/^(true|false)$/i.test(subdomains))
      throw new Unreadable(`line ${index + 1} does not have the 7 tab-separated fields of a cookies.txt`);
    const domain = host.replace(/^#HttpOnly_/, '');
    const hostOnly = /false/i.test(subdomains);
    return { name, value: value.trim(), domain, path, secure, expires, hostOnly, httpOnly: domain !== host };
  });
}

function fromJson(value: unknown): unknown[] {
  // `data.cookies` is the shape that `cookies --json` prints.
  const list = isRecord(value) ? (value.cookies ?? (isRecord(value.data) ? value.data.cookies : [value])) : value;
  if (!Array.isArray(list)) throw new Unreadable('its "cookies" is not a list');
  return list;
}

function find(given: string): Found {
  const text = unfenced(given.replace(/\r\n?/g, '\n'));
  const lines = text.split('\n');
  const content = lines.filter((line) => line.trim() && !/^\s*(#|\/\/|\/\*)/.test(line)).map((line) => line.trim());
  const [first = ''] = content;
  if (/^[[{]/.test(first)) return { records: fromJson(parseJson(text)) };
  if (CURL.test(first)) return fromCurl(content.join('\n'));
  if (/\t(true|false)\t|^# (Netscape )?HTTP Cookie File/im.test(text)) return { records: fromNetscape(lines) };
  if (!content.length) throw new Unreadable('it is empty', FORMATS);
  const isHeader = (line: string) => /^:?[\w-]+:/.test(line) && !/^[^\s=]+=/.test(line.replace(/^cookie:/i, ' '));
  const headers = content.flatMap((line) => /^cookie\s*:(.*)$/i.exec(line)?.[1] ?? []);
  // A Cookie header may come among a request's other headers. A line that is no header could be a wrapped part of it.
  if (headers.length && content.every((line) => isHeader(line) || /^[A-Z]+ \S+ HTTP\//.test(line)))
    return { records: headers.flatMap(fromHeader) };
  if (/^set-cookie\s*:/i.test(first)) throw new Unreadable('it is a Set-Cookie header, not a Cookie header', FORMATS);
  if (content.slice(0, -1).some((line) => !line.endsWith(';')))
    throw new Unreadable('it has several lines, and a Cookie header has one', FORMATS);
  return {
    records: fromHeader(
      content
        .join('')
        .replace(/^cookie\s*:/i, '')
        .replace(/^(["'])(.*=.*)\1$/, '$2'),
    ),
  };
}

/** A cookie that names no site goes to the one `chosen`, or else the cURL command's, or else `currentUrl`'s. */
export function parseCookies(text: string, chosen: CookieScope = {}, currentUrl?: string): Cookie[] {
  const { records, url } = find(text);
  const fallback = () => ({
    domain: chosen.domain,
    url: chosen.url ?? url ?? (chosen.domain ? undefined : currentUrl),
  });
  return records.map((record, index) => toCookie(record, `cookie ${index + 1}`, fallback));
}
