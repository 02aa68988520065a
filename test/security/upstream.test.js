import { expect, test } from 'vitest';
import { upstreamChooser } from '../../src/security/upstream.ts';

test("the user's proxy is chosen as the browser would", () => {
  const proxied = (settings, env, urls) =>
    urls.filter((url) => upstreamChooser({ settings, env }).upstreamFor(new URL(url)));
  const urls = ['http://a.test/', 'https://x.a.test/', 'http://10.1.2.3/', 'http://b.test:81/', 'http://localhost/'];
  expect(proxied({}, {}, urls)).toEqual([]);
  expect(proxied({ proxy: 'p.test:1' }, {}, urls)).toEqual(urls.slice(0, 4));
  const proxyBypass = '*.a.test,10.0.0.0/8;b.test:81,<-loopback>';
  expect(proxied({ proxy: 'p.test:1', proxyBypass }, {}, urls)).toEqual([urls[0], urls[4]]);
  expect(proxied({}, { HTTP_PROXY: 'p.test:1', no_proxy: 'a.test' }, urls)).toEqual([urls[2], urls[3]]);
});
