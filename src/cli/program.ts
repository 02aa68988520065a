// The entry of the slow path, with the servers that only a shell starts.
import { waysIn } from '../commands/ways-in.ts';

export { runSlowly } from './slow-path.ts';

waysIn.loadMcp = async () => (await import('../mcp/main.ts')).mcp;
waysIn.loadChat = async () => (await import('../chat/main.ts')).chat;
waysIn.serve = async (options, context) => (await import('../serve/server.ts')).serve(options, context);
