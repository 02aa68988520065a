import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { quote } from '../../../base/text.ts';
import { completeUrl, originOf, urlMatcher } from '../../../base/urls.ts';
import { ACTS_ON_TAB, command } from '../../../pipeline/command.ts';
import { changeSetup } from '../../../pipeline/page-setup.ts';
import type { Route } from '../../../session/network/routes.ts';
import { listOf, resourceTypesIn } from './filters.ts';

/** These are never paused, so a route for them would do nothing. */
const UNROUTABLE = ['websocket', 'preflight'];

function typeOfBody(body: string): string {
  try {
    JSON.parse(body);
    return 'application/json';
  } catch {
    return `text/${/^\s*</.test(body) ? 'html' : 'plain'}; charset=utf-8`;
  }
}

export const networkRoute = command({
  words: 'network route',
  summary: 'Block the requests that match a pattern, or answer them yourself',
  details:
    'Of the routes that match, the latest decides. One with neither --abort nor an answer lets requests through.',
  examples: [
    `network route "**/api/user" --body '{"name":"Ada"}'`,
    'network route /api/orders --status 500',
    'network route "*" --abort --resource-type image,font',
  ],
  args: { url: arg.text('Text that the URL holds, or with a * a pattern for all of it').named('PATTERN') },
  flags: {
    abort: arg.flag('Make them fail'),
    body: arg.text('Answer with this').optional(),
    status: arg.integer('Answer with this status, in place of 200', { min: 200, max: 599 }).optional(),
    contentType: arg.text("The answer's type, if not JSON, HTML or plain text").optional(),
    allowOrigin: arg.text('The only other origin that may read the answer').optional().bare('*').named('ORIGIN'),
    resourceType: listOf('Only these resource types, such as script or image'),
  },
  ...ACTS_ON_TAB,
  starts: true,
  needs: ['interception'],
  // An answer can be a script or a page, which then runs on the site's origin.
  policy: { of: ({ body }) => (body ? ['network', 'eval'] : ['network']), all: ['network', 'eval'] },
  profiles: ['network'],
  policyNames: ['route'],
  async run({ url: pattern, abort, body, status, contentType, allowOrigin, resourceType }, context) {
    const answers = [body, status, contentType, allowOrigin].some((part) => part !== undefined);
    if (abort && answers) throw new ReinsError('usage', '`network route` takes either --abort or an answer.');
    if (!pattern) throw new ReinsError('usage', 'The pattern is empty.', { hint: 'To match every URL, give "*".' });
    if (contentType !== undefined && !/^[ -~]+$/.test(contentType))
      throw new ReinsError('usage', `Invalid --content-type ${quote(contentType)}.`);
    const resourceTypes = resourceTypesIn(resourceType);
    const unroutable = resourceTypes?.find((type) => UNROUTABLE.includes(type));
    if (unroutable) throw new ReinsError('unsupported', `A ${unroutable} request cannot be routed.`);
    const mock = {
      status: status ?? 200,
      body: body ?? '',
      contentType: contentType ?? typeOfBody(body ?? ''),
      allowOrigin: allowOrigin && allowOrigin !== '*' ? originOf(completeUrl(allowOrigin)) : undefined,
    };
    const outcome = abort ? 'abort' : answers ? mock : 'continue';
    const route: Route = { pattern, matches: urlMatcher(pattern), resourceTypes, outcome };
    const isReplaced = (old: Route) => old.pattern === pattern && `${old.resourceTypes}` === `${resourceTypes}`;
    await changeSetup(context, ({ routes }) => ({ routes: [...routes.filter((old) => !isReplaced(old)), route] }));
    return { routed: pattern, action: abort ? 'abort' : answers ? 'respond' : 'continue' };
  },
  render: ({ routed, action }) =>
    `✓ ${action === 'abort' ? 'Blocking' : action === 'respond' ? 'Answering' : 'Letting through'} ${quote(routed)}`,
});

export const networkUnroute = command({
  words: 'network unroute',
  summary: 'Remove routes',
  examples: ['network unroute', 'network unroute "**/api/user"'],
  args: { url: arg.text("The route's pattern; without one, all routes").optional().named('PATTERN') },
  ...ACTS_ON_TAB,
  policy: ['network'],
  profiles: ['network'],
  policyNames: ['unroute'],
  async run({ url }, context) {
    const known = context.session.pageSetup.of(context.tab).routes.map(({ pattern }) => pattern);
    if (url !== undefined && !known.includes(url)) {
      throw new ReinsError('not_found', `There is no route ${quote(url)}.`, {
        hint: known.length ? `The routes are: ${known.map(quote).join(', ')}.` : 'This tab has no routes.',
      });
    }
    await changeSetup(context, ({ routes }) => ({
      routes: routes.filter(({ pattern }) => url !== undefined && pattern !== url),
    }));
    return { unrouted: url ?? 'all' };
  },
  render: (_, { url }) => `✓ Removed ${url === undefined ? 'all routes' : `the route ${quote(url)}`}`,
});
