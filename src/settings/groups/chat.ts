import { arg, COMMAS } from '../../base/argument.ts';
import { setting } from '../setting.ts';

export const TOOL_PROFILES = ['core', 'network', 'state', 'debug', 'tabs', 'react', 'mobile', 'all'] as const;

export const CHAT = {
  model: setting(arg.text('The model of `chat`; on the gateway, anthropic/claude-sonnet-4.6 unless set').optional(), {
    plainVariables: ['AI_GATEWAY_MODEL'],
  }),
  aiGatewayApiKey: setting(arg.secret('The key of the Vercel AI Gateway').optional().named('KEY'), {
    plainVariables: ['AI_GATEWAY_API_KEY'],
  }),
  aiGatewayUrl: setting(arg.text("The gateway's address").default('https://ai-gateway.vercel.sh').named('URL'), {
    plainVariables: ['AI_GATEWAY_URL'],
  }),
  chatUrl: setting(arg.text('An OpenAI-compatible endpoint, in place of the gateway').optional().named('URL')),
  chatApiKey: setting(arg.secret('The key of --chat-url, if it needs one').optional().named('KEY')),
  chatTools: setting(
    arg.choice(TOOL_PROFILES, "The profiles of the model's tools, with commas").many(COMMAS).default(['core']),
  ),
  chatMaxSteps: setting(arg.integer('The most replies of a model to one instruction', { min: 1 }).default(50)),
  chatTimeout: setting(arg.duration('The deadline of one instruction', { min: 1 }).default(300_000)),
  chatContextTokens: setting(
    arg.integer('The budget of the conversation that a model is sent', { min: 1000 }).default(16_000),
  ),
  chatVision: setting(arg.flag('Show the model the screenshots that it takes')),
  quiet: setting(arg.flag("In `chat`, print only the model's text").short('q')),
  verbose: setting(arg.flag("In `chat`, print each command's reply too").short('v')),
};
