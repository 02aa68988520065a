import { arg, COMMAS } from '../../base/argument.ts';
import { setting } from '../setting.ts';

const list = (help: string) => arg.text(help).many(COMMAS).optional().named('LIST');

export const INTERFACES = {
  mcpHttpHost: setting(arg.text('The address that the MCP server listens on').default('127.0.0.1').named('HOST'), {
    plainVariables: ['MCP_HTTP_HOST'],
  }),
  mcpHttpPort: setting(
    arg.integer("The MCP server's port; 0 takes a free one", { min: 0, max: 65_535 }).default(3100),
    {
      plainVariables: ['MCP_HTTP_PORT'],
    },
  ),
  mcpHttpToken: setting(arg.secret('The bearer token that MCP clients must send').optional().named('TOKEN'), {
    plainVariables: ['MCP_HTTP_TOKEN'],
  }),
  mcpHttpAllowedHosts: setting(list('Names by which the MCP server may be reached, besides loopback and its address'), {
    plainVariables: ['MCP_HTTP_ALLOWED_HOSTS'],
  }),
  mcpHttpAllowedOrigins: setting(list('Web origins that may call the MCP server'), {
    plainVariables: ['MCP_HTTP_ALLOWED_ORIGINS'],
  }),
  skillsDir: setting(arg.path('A folder of skills, in place of the bundled ones').optional()),
  browserMirror: setting(arg.text('A mirror of Chrome for Testing, for `install`').optional().named('URL')),
  remote: setting(arg.text('Run the command on the `reins serve` at this address').optional().named('URL')),
  remoteToken: setting(arg.secret('The token that `serve` asks for and --remote sends').optional().named('TOKEN')),
};
