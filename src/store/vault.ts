// Saved credentials, one encrypted file each, in agent-browser's format.
import { randomBytes } from 'node:crypto';
import { link, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { ReinsError, systemCodeOf } from '../base/errors.ts';
import { type Environment, reinsHome, userHome } from '../base/home.ts';
import { exists } from '../base/named-file.ts';
import { quote } from '../base/text.ts';
import { keyOf, seal, unseal } from './cipher.ts';
import { writePrivate } from './files.ts';
import { decodeText, isRecord, parseJson, parsing, readBytes, unlessMissing } from './reading.ts';

const VERSION = 1;
const KEY_FILE = '.encryption-key';
const HEX_KEY = /^[\da-f]{64}$/i;

const optional = z
  .string()
  .nullish()
  .transform((text) => text || undefined)
  .optional();

const ENTRY = z.object({
  url: z.string(),
  username: z.string(),
  password: z.string(),
  usernameSelector: optional,
  passwordSelector: optional,
  submitSelector: optional,
  otpSelector: optional,
  totp: optional,
  /** Origins besides the URL's where it may be filled in. */
  origins: z.array(z.string()).optional(),
  createdAt: optional,
});

export type VaultEntry = z.infer<typeof ENTRY>;

async function readKeyFile(home: string): Promise<Buffer | undefined> {
  const path = join(home, KEY_FILE);
  const text = (await readFile(path, 'utf8').catch(unlessMissing))?.trim();
  if (text === undefined || HEX_KEY.test(text)) return text ? Buffer.from(text, 'hex') : undefined;
  throw new ReinsError('file_error', `The vault's key in ${path} is damaged: it is not 64 hex digits.`, {
    hint: 'Put back a copy. If there is none, delete it and save each login again.',
  });
}

export class Vault {
  readonly #home: string;
  /** Reins reads agent-browser's vault and never changes it. */
  readonly #agentBrowserHome: string;
  readonly #givenKey: Buffer | undefined;

  constructor(env: Environment, secret: string | undefined) {
    this.#home = reinsHome(env);
    this.#agentBrowserHome = join(userHome(env), '.agent-browser');
    if (secret) this.#givenKey = HEX_KEY.test(secret.trim()) ? Buffer.from(secret.trim(), 'hex') : keyOf(secret);
  }

  async names(): Promise<string[]> {
    const folders = [this.#home, this.#agentBrowserHome].map((home) =>
      readdir(join(home, 'auth')).catch(unlessMissing),
    );
    const names = (await Promise.all(folders))
      .flat()
      .flatMap((file) => /^([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*)\.json$/u.exec(file ?? '')?.[1] ?? []);
    return [...new Set(names)].sort();
  }

  async read(name: string): Promise<VaultEntry & { readOnly: boolean }> {
    const home = await this.#homeOf(name);
    const path = pathOf(home, name);
    const bytes = await readBytes(path);
    const file = parsing(path, () => parseJson(decodeText(bytes)));
    const content = isRecord(file) && file.encrypted ? await this.#decrypt(file, home, path) : file;
    const entry = ENTRY.safeParse(content).data;
    if (!entry) throw new ReinsError('file_error', `Cannot read ${path}: it lacks a url, a username or a password.`);
    return { ...entry, readOnly: home !== this.#home };
  }

  /** True if it replaced an entry. One that cannot be read is left alone. */
  async write(name: string, entry: VaultEntry): Promise<boolean> {
    const path = pathOf(this.#home, name);
    const replaces = await exists(path);
    if (replaces)
      await this.read(name).catch((error: unknown) => {
        if (!(error instanceof ReinsError)) throw error;
        const hint = `Nothing was saved over it. To replace it, run \`reins auth delete ${name}\` first.`;
        throw new ReinsError(error.code, error.message, { hint });
      });
    const { nonce, data, tag } = seal(this.#givenKey ?? (await this.#ownKey()), JSON.stringify({ name, ...entry }));
    const [iv, authTag, sealed] = [nonce, tag, data].map((bytes) => bytes.toString('base64'));
    await writePrivate(path, `${JSON.stringify({ version: VERSION, encrypted: true, iv, authTag, data: sealed })}\n`);
    return replaces;
  }

  /** Gives the path of agent-browser's entry of that name, if there is one to take its place. */
  async remove(name: string): Promise<string | undefined> {
    const theirs = pathOf(this.#agentBrowserHome, name);
    if ((await this.#homeOf(name)) !== this.#home)
      throw new ReinsError('failed', `${theirs} is agent-browser's, and Reins does not change its files.`);
    await rm(pathOf(this.#home, name));
    return (await exists(theirs)) ? theirs : undefined;
  }

  async #homeOf(name: string): Promise<string> {
    for (const home of [this.#home, this.#agentBrowserHome]) if (await exists(pathOf(home, name))) return home;
    throw new ReinsError('no_credentials', `The vault has no login ${quote(name)}.`, {
      hint: `\`reins auth list\` shows them. Add it with \`reins auth save ${name} --url URL --username USER --password-stdin\`.`,
    });
  }

  async #decrypt(file: Record<string, unknown>, home: string, path: string): Promise<unknown> {
    if (file.version !== VERSION)
      throw new ReinsError('file_error', `${path} is in a format that this version of Reins does not know.`);
    const bytesOf = (key: string) => Buffer.from(String(file[key]), 'base64');
    const sealed = { nonce: bytesOf('iv'), data: bytesOf('data'), tag: bytesOf('authTag') };
    const open = (key: Buffer | undefined) => key && unseal(key, sealed);
    const plain = open(this.#givenKey) ?? open(await readKeyFile(home));
    if (plain) return parsing(path, () => parseJson(decodeText(plain)));
    throw new ReinsError('no_credentials', `Cannot decrypt ${path}: the key is wrong or the file is damaged.`, {
      hint: 'Set REINS_ENCRYPTION_KEY to the key that it was saved with.',
    });
  }

  async #ownKey(): Promise<Buffer> {
    const known = await readKeyFile(this.#home);
    if (known) return known;
    // A hard link never replaces a file, so two first saves at once end up with the same key.
    const draft = join(this.#home, `${KEY_FILE}.${randomBytes(6).toString('hex')}`);
    await writePrivate(draft, `${randomBytes(32).toString('hex')}\n`);
    try {
      await link(draft, join(this.#home, KEY_FILE));
    } catch (error) {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
    } finally {
      await rm(draft);
    }
    return this.#ownKey();
  }
}

const pathOf = (home: string, name: string) => join(home, 'auth', `${name}.json`);
