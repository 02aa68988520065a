// A scripted model behind the APIs of Anthropic, OpenAI and Google. It keeps what each client really sends.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const events = (...all) => all.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

/** A tool's result as the model gets it. */
const resultOf = (parts) => ({
  text: parts.flatMap((part) => part.text ?? []).join('\n'),
  images: parts.flatMap(({ image }) => (image ? Buffer.from(image.replace(/^data:.*,/, ''), 'base64') : [])),
});
const asParts = (content) => (typeof content === 'string' ? [{ text: content }] : content);

/** For each API: its path, the tools and results in a request, and a reply that makes `call` or else ends the turn. */
const APIS = [
  {
    path: /^\/v1\/messages(\?|$)/,
    tools: ({ tools = [] }) => tools,
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => asParts(content))
        .filter(({ type }) => type === 'tool_result')
        .map(({ content }) => resultOf(asParts(content).map(({ text, source }) => ({ text, image: source?.data })))),
    reply: (call, id) =>
      events(
        {
          type: 'message_start',
          message: {
            id: `msg_${id}`,
            type: 'message',
            role: 'assistant',
            content: [],
            model: 'stand-in',
            usage: { input_tokens: 1, output_tokens: 1 },
          },
        },
        {
          type: 'content_block_start',
          index: 0,
          content_block: call
            ? { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} }
            : { type: 'text', text: '' },
        },
        {
          type: 'content_block_delta',
          index: 0,
          delta: call
            ? { type: 'input_json_delta', partial_json: JSON.stringify(call.fields) }
            : { type: 'text_delta', text: 'Done.' },
        },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
        { type: 'message_stop' },
      ),
  },
  {
    path: /^\/v1\/responses$/,
    tools: ({ tools = [] }) =>
      tools.flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool),
    results: ({ input }) =>
      input
        .filter(({ type }) => type === 'function_call_output')
        .map(({ output }) => resultOf(asParts(output).map(({ text, image_url: image }) => ({ text, image })))),
    reply: (call, id) =>
      events(
        { type: 'response.created', response: { id: `resp_${id}` } },
        {
          type: 'response.output_item.done',
          item: call
            ? {
                type: 'function_call',
                call_id: `call_${id}`,
                name: call.name,
                namespace: call.namespace,
                arguments: JSON.stringify(call.fields),
              }
            : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] },
        },
        { type: 'response.completed', response: { id: `resp_${id}` } },
      ),
  },
  {
    path: /:streamGenerateContent/,
    tools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
    results: ({ contents }) =>
      contents
        .filter(({ parts }) => parts.some((part) => part.functionResponse))
        .map(({ parts }) =>
          resultOf(
            parts
              .flatMap((part) => [part, ...(part.functionResponse?.parts ?? [])])
              .map(({ functionResponse: { response } = {}, inlineData }) => ({
                text: response?.output ?? response?.error,
                image: inlineData?.data,
              })),
          ),
        ),
    reply(call) {
      const part = call ? { functionCall: { name: call.name, args: call.fields } } : { text: 'Done.' };
      const candidates = [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }];
      return `data: ${JSON.stringify({ candidates })}\n\n`;
    },
  },
];

/**
 * Each step is given the results so far and the tools, and gives the end of a tool's name and its fields.
 * A request without that tool, such as one for a title, is answered with text.
 */
export async function startModel(steps) {
  const model = { tools: [], results: [] };
  let requests = 0;
  const server = createServer(async (request, response) => {
    const api = APIS.find(({ path }) => path.test(request.url));
    if (!api || request.method !== 'POST') return response.writeHead(404).end();
    const body = JSON.parse(await text(request));
    const [tools, results] = [api.tools(body), api.results(body)];
    if (tools.length) Object.assign(model, { tools, results });
    const [ending, fields] = (await steps[results.length]?.(results, tools)) ?? [];
    const tool = ending && tools.find(({ name }) => name?.endsWith(ending));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(api.reply(tool && { ...tool, fields }, ++requests));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(model, { origin: `http://127.0.0.1:${server.address().port}` });
}
