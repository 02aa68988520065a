// A scripted model behind the Chat Completions API. Like the real ones, it refuses a request that breaks the contract.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const KEY = 'gw_test_0123456789abcdef';
const NAME = /^[\w-]{1,64}$/;

function isJsonObject(text) {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}

function breachIn({ model, messages, tools = [], stream }) {
  if (typeof model !== 'string' || !model) return 'model is required';
  if (stream !== true) return 'this server only streams';
  if (tools.length > 128) return 'at most 128 tools';
  for (const { type, function: declared } of tools)
    if (type !== 'function' || !NAME.test(declared.name) || declared.parameters.type !== 'object') return 'bad tool';
  if (!['user', 'tool'].includes(messages?.at(-1)?.role)) return 'the last message must be from the user or a tool';
  const open = new Set();
  for (const { role, content, tool_calls: calls = [], tool_call_id: id } of messages) {
    if (!['system', 'user', 'assistant', 'tool'].includes(role)) return `unknown role ${role}`;
    if (role === 'tool' && (!open.delete(id) || typeof content !== 'string')) return 'a result answers no call';
    if (role !== 'tool' && open.size) return 'a call has no result';
    if (!content?.length && !calls.length) return 'an empty message';
    for (const call of calls) {
      if (!isJsonObject(call.function.arguments)) return "a call's arguments are not a JSON object";
      open.add(call.id);
    }
  }
  return open.size ? 'a call has no result' : undefined;
}

const refuse = (response, status, message, headers) =>
  response
    .writeHead(status, { 'content-type': 'application/json', ...headers })
    .end(JSON.stringify({ error: { message, type: 'invalid_request_error', param: null, code: null } }));

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/**
 * Each request takes the next reply of `script`: `{ text, calls: [[name, arguments]], ending }` or
 * `{ status, headers }`, or a function of the last message's content that gives one.
 * An `ending` is `reset`, `eof`, `hang` or a finish reason.
 */
export async function startModel() {
  const model = { key: KEY, script: [], requests: [], breaches: [], hangUps: 0 };
  let ids = 0;
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST' || request.url !== '/v1/chat/completions') return refuse(response, 404, 'Not found');
    const body = await json(request);
    const { authorization } = request.headers;
    model.requests.push({ ...body, authorization });
    if (model.key && authorization !== `Bearer ${model.key}`)
      return refuse(response, 401, `Incorrect API key: ${authorization}`);
    const next = model.script.shift();
    const breach = breachIn(body) ?? (next ? undefined : 'the script has ended');
    if (breach) {
      model.breaches.push(breach);
      return refuse(response, 400, breach);
    }
    const reply = typeof next === 'function' ? await next(body.messages.at(-1).content) : next;
    const { status, headers, text = '', calls = [], ending = calls.length ? 'tool_calls' : 'stop' } = reply;
    if (status) return refuse(response, status, 'Not now', headers);

    const send = (fields) => {
      const chunk = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: body.model, ...fields };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    };
    const delta = (part, reason = null) => send({ choices: [{ index: 0, delta: part, finish_reason: reason }] });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    delta({ role: 'assistant' });
    if (text) for (const content of halves(text)) delta({ content });
    for (const [index, [name, given = {}]] of calls.entries()) {
      delta({ tool_calls: [{ index, id: `call_${++ids}`, type: 'function', function: { name, arguments: '' } }] });
      for (const part of halves(typeof given === 'string' ? given : JSON.stringify(given)))
        delta({ tool_calls: [{ index, function: { arguments: part } }] });
    }
    if (ending === 'hang') return response.on('close', () => model.hangUps++);
    if (ending === 'reset') return response.write(':\n\n', () => response.destroy());
    if (ending === 'eof') return response.end();
    delta({}, ending);
    if (body.stream_options?.include_usage)
      send({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 } });
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(model, {
    origin: `http://127.0.0.1:${server.address().port}`,
    /** The tools' results in the last request. */
    results: () => model.requests.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? content : [])),
    close: () => server.close().closeAllConnections(),
  });
}
