// Where the model is, and what its failures mean. The gateway speaks Chat Completions too, so there is one protocol.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, type LanguageModel } from 'ai';
import { messageOf, ReinsError } from '../base/errors.ts';
import { oneLine, shorten } from '../base/text.ts';
import { isLoopback } from '../base/urls.ts';
import type { Settings } from '../settings/table.ts';

const GATEWAY_MODEL = 'anthropic/claude-sonnet-4.6';
/** A shorter key is a local server's placeholder, such as `ollama`, and hiding it would garble pages. */
const SHORTEST_SECRET = 8;

export interface Fault {
  error: ReinsError;
  isTransient: boolean;
  /** The endpoint's Retry-After. */
  waitMs?: number;
}

function addressOf(given: string, label: string): URL {
  const text = given.trim();
  const scheme = isLoopback(URL.parse(`http://${text}`)?.hostname ?? '') ? 'http' : 'https';
  const url = URL.parse(text.includes('://') ? text : `${scheme}://${text}`);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new ReinsError('usage', `${label} must be an http or https address, with no user or password in it.`, {
    hint: 'For example: http://localhost:11434/v1',
  });
}

function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const text = headers['retry-after'] ?? '';
  const ms = /^[\d.]+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

export class Endpoint {
  readonly modelName: string;
  readonly model: LanguageModel;
  readonly #host: string;
  readonly #keyName: string;
  readonly #secrets: string[];

  constructor({ model, chatUrl, chatApiKey, aiGatewayUrl, aiGatewayApiKey }: Settings) {
    const isGateway = chatUrl === undefined;
    // Each key goes only to its own address.
    const apiKey = (isGateway ? aiGatewayApiKey : chatApiKey)?.trim();
    this.#keyName = isGateway ? 'AI_GATEWAY_API_KEY' : 'REINS_CHAT_API_KEY';
    if (isGateway && !apiKey) {
      throw new ReinsError('no_credentials', 'Chat needs a model, and AI_GATEWAY_API_KEY is not set.', {
        hint: 'Set it, or name an OpenAI-compatible endpoint with --chat-url URL --model NAME.',
      });
    }
    if (apiKey && /[^!-~]/.test(apiKey))
      throw new ReinsError('no_credentials', `${this.#keyName} holds a space or a character that no key has.`);
    if (!isGateway && !model) throw new ReinsError('missing_arguments', '--chat-url needs --model NAME.');

    const url = isGateway ? addressOf(aiGatewayUrl, 'AI_GATEWAY_URL') : addressOf(chatUrl, '--chat-url');
    const path = url.pathname.replace(/(\/chat\/completions)?\/*$/, '');
    this.#host = url.host;
    this.#secrets = [aiGatewayApiKey, chatApiKey]
      .map((key) => key?.trim() ?? '')
      .filter((key) => key.length >= SHORTEST_SECRET);
    this.modelName = model || GATEWAY_MODEL;
    this.model = createOpenAICompatible({
      name: 'endpoint',
      baseURL: url.origin + (isGateway ? `${path.replace(/\/v1$/, '')}/v1` : path || '/v1'),
      queryParams: Object.fromEntries(url.searchParams),
      apiKey,
      includeUsage: true,
    }).chatModel(this.modelName);
  }

  withoutKeys(text: string): string {
    return this.#secrets.reduce((rest, key) => rest.replaceAll(key, '<hidden>'), text);
  }

  /** An endpoint's message may quote the key, so no error of the SDK's is passed on as it is. */
  faultOf(thrown: unknown): Fault {
    const hasMessage = typeof thrown === 'object' && thrown !== null && 'message' in thrown;
    const reason = oneLine(shorten(this.withoutKeys(hasMessage ? String(thrown.message) : messageOf(thrown)), 400));
    if (!APICallError.isInstance(thrown) || (thrown.statusCode ?? 400) < 300)
      return {
        error: new ReinsError('failed', `The reply from ${this.#host} broke off: ${reason}`),
        isTransient: true,
      };

    const { statusCode: status, isRetryable, responseHeaders } = thrown;
    const message = status ? `${this.#host} answered ${status}: ${reason}` : `Could not reach ${this.#host}: ${reason}`;
    const hint = !status
      ? 'Check the address, and that the server is running.'
      : {
          400: 'The model must support tools. If its context is small, lower --chat-context-tokens.',
          401: `Check ${this.#keyName}.`,
          403: `Check ${this.#keyName}.`,
          404: 'Check --model, and the path of the address, which usually ends in /v1.',
          429: "Try again later, or check the account's quota.",
        }[status];
    const code = status === 401 || status === 403 ? 'no_credentials' : status === 429 ? 'limit_reached' : 'failed';
    const error = new ReinsError(code, message, { hint });
    return { error, isTransient: isRetryable, waitMs: retryAfterMs(responseHeaders) };
  }
}
