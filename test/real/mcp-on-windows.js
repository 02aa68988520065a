// Run by Windows's Node: the official client, with its few variables, makes the calls that it is given.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [cli, calls] = process.argv.slice(2);
const client = new Client({ name: 'test', version: '1' });
await client.connect(new StdioClientTransport({ command: process.execPath, args: [cli, 'mcp'] }));
const results = [];
for (const [name, fields] of JSON.parse(calls))
  results.push(await client.callTool({ name: `browser_${name}`, arguments: fields }));
await client.close();
console.log(JSON.stringify(results));
