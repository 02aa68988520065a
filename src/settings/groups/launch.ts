import { arg } from '../../base/argument.ts';
import { ofBrowser, ofSession, setting } from '../setting.ts';

/** A comma inside a value, as in `--window-size=800,600`, separates nothing. */
const BETWEEN_ARGUMENTS = /\n|,(?=\s*--)/;
const BETWEEN_PATHS = /[,\n]/;

export const LAUNCH = {
  executablePath: setting(
    arg.text('The browser to launch: a path, or a name on PATH').optional().named('PATH'),
    ofBrowser,
  ),
  engine: setting(
    arg
      .choice(
        ['chrome', 'chrome-headless-shell', 'firefox', 'webkit', 'lightpanda'],
        'The kind of browser; the headless shell takes less memory',
      )
      .default('chrome'),
    ofBrowser,
  ),
  headed: setting(arg.flag("Show the browser's window"), { ...ofBrowser, harmless: true }),
  noXvfb: setting(arg.flag('Never start a virtual display for --headed'), ofBrowser),
  profile: setting(
    arg.text('A folder that keeps the logins, or the name of a Chrome profile to copy').optional().named('PATH|NAME'),
    ofBrowser,
  ),
  args: setting(
    arg.text('More arguments for the browser, separated by commas or lines').many(BETWEEN_ARGUMENTS).optional(),
    ofBrowser,
  ),
  extensions: setting(arg.path("An unpacked extension's folder").many(BETWEEN_PATHS).optional(), {
    ...ofBrowser,
    option: 'extension',
  }),
  userAgent: setting(arg.text('The User-Agent of every request').optional().named('TEXT'), {
    ...ofBrowser,
    harmless: true,
  }),
  proxy: setting(
    arg.secret('An http, https or socks5 proxy, with user:password@ if it needs them').optional().named('URL'),
    ofSession,
  ),
  proxyBypass: setting(
    arg.text('Hosts to reach without the proxy, separated by commas').optional().named('HOSTS'),
    ofSession,
  ),
  ignoreHttpsErrors: setting(arg.flag('Accept any certificate'), ofBrowser),
  caCert: setting(arg.path('Also trust the certificate authorities in this PEM or DER file').optional(), ofBrowser),
  noCaCert: setting(arg.flag('Disregard a --ca-cert from a variable or a config file'), ofBrowser),
  useSystemCa: setting(arg.flag("On Linux, also trust the system's bundle of certificate authorities"), ofBrowser),
  allowFileAccess: setting(
    arg.flag('Let file: pages read other files, and allow file: and browser pages wherever they are refused'),
    ofBrowser,
  ),
  hideScrollbars: setting(arg.boolean('Hide scrollbars in a headless browser').default(true), {
    ...ofBrowser,
    harmless: true,
  }),
  colorScheme: setting(arg.choice(['dark', 'light', 'no-preference'], 'The colour scheme that pages see').optional(), {
    ...ofSession,
    harmless: true,
  }),
  webgpu: setting(arg.flag('Turn WebGPU on; on Linux it is rendered in software'), ofBrowser),
  initScripts: setting(arg.path('A script to run at the start of every document').many(BETWEEN_PATHS).optional(), {
    ...ofSession,
    option: 'init-script',
  }),
  noAutoDialog: setting(arg.flag('Leave alerts and leave-page prompts open, like other dialogs'), ofSession),
  downloadPath: setting(arg.path('Where downloads go').optional(), ofSession),
};
