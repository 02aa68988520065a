// Starts the browser for a moment, apart from the user's sessions, profiles and saved logins.
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { oneLine } from '../../../../base/text.ts';
import { warningOfAge } from '../../../../engines/versions.ts';
import { adviceFor } from '../../../../hosts/install/system-packages.ts';
import type { BaseContext } from '../../../../pipeline/command.ts';
import { parse } from '../../../../pipeline/command-line/parse.ts';
import { execute } from '../../../../pipeline/execute.ts';
import { Runtime } from '../../../../pipeline/runtime.ts';
import { makeTemporaryFolder } from '../../../../store/files.ts';
import { serveLocally } from '../local-site.ts';
import { chromeOf, usesChrome } from './browser.ts';
import type { Finding } from './finding.ts';

const PAGE = '<!doctype html><body style="margin:0"><canvas width="64" height="64"></canvas>';

/** Clears a texture and the canvas to red, and reads the texture back. */
const DRAW_RED = `(async () => {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) return 'The browser has no WebGPU adapter';
  const device = await adapter.requestDevice();
  const format = 'rgba8unorm';
  const texture = device.createTexture({ size: [1, 1], format, usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC });
  const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  const clear = (target, then) => {
    const encoder = device.createCommandEncoder();
    const colorAttachments = [{ view: target.createView(), clearValue: [1, 0, 0, 1], loadOp: 'clear', storeOp: 'store' }];
    encoder.beginRenderPass({ colorAttachments }).end();
    then?.(encoder);
    device.queue.submit([encoder.finish()]);
  };
  clear(texture, (encoder) => encoder.copyTextureToBuffer({ texture }, { buffer }, [1, 1]));
  await buffer.mapAsync(GPUMapMode.READ);
  if (new Uint8Array(buffer.getMappedRange())[0] !== 255) return 'A WebGPU render pass gave the wrong colour';
  const canvas = document.querySelector('canvas').getContext('webgpu');
  canvas.configure({ device, format });
  clear(canvas.getCurrentTexture());
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  return '';
})()`;

type Run = (...words: string[]) => Promise<string>;

async function tryWebGpu(run: Run, folder: string, { caller }: BaseContext): Promise<Finding> {
  const problem: string = JSON.parse(await run('eval', DRAW_RED));
  if (problem) {
    const advice = await adviceFor('vulkan', caller.env);
    const install = advice ? `Run: ${advice}` : 'Update the graphics driver.';
    return {
      status: 'fail',
      message: problem,
      fix: `${install}\nAlso check that nothing gives the browser --disable-gpu.`,
    };
  }
  const path = join(folder, 'canvas.png');
  await run('screenshot', 'canvas', path);
  const { PNG } = await import('pngjs');
  const [red = 0, green = 0] = PNG.sync.read(await readFile(path)).data;
  return red > 200 && green < 50
    ? { status: 'pass', message: 'WebGPU renders, and screenshots show it' }
    : { status: 'warn', message: 'WebGPU renders, but screenshots do not show it', fix: 'Add --headed.' };
}

export async function tryBrowser(context: BaseContext, trial: 'page' | 'webgpu'): Promise<Finding> {
  const { op, settings, caller } = context;
  const folder = await makeTemporaryFolder('doctor');
  const runtime = new Runtime(context.runtime.families);
  using site = await serveLocally((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE));
  const config = join(folder, 'config.json');
  const others = Object.entries(caller.env).filter(([name]) => !/^(REINS|AGENT_BROWSER)_|_proxy$/i.test(name));
  const env = { ...Object.fromEntries(others), REINS_HOME: folder };
  const run: Run = async (...words) => {
    const call = parse(['--config', config, ...words], [...runtime.commands.values()]);
    const { error, text = '' } = await execute(runtime, call, { ...caller, way: 'library', env, signal: op.signal });
    if (error) throw error;
    return text;
  };
  try {
    const { engine, args, headed, noXvfb, timeout } = settings;
    // Under the trial's own home, a browser that Reins has downloaded would not be found.
    const executablePath = usesChrome(context) ? await chromeOf(context) : settings.executablePath;
    await writeFile(
      config,
      JSON.stringify({ executablePath, engine, args, headed, noXvfb, timeout, webgpu: trial === 'webgpu' }),
    );
    await run('open', site.address);
    if (trial === 'webgpu') return await tryWebGpu(run, folder, context);
    const { version } = runtime.sessions.peek('default')?.browser ?? {};
    const warning = warningOfAge(version);
    if (warning) return { status: 'warn', message: warning, fix: 'Update it, or name another with --executable-path.' };
    return {
      status: 'pass',
      message: `The browser${version?.number ? ` (version ${oneLine(version.number)})` : ''} started and showed a page`,
    };
  } finally {
    await runtime.sessions.closeAll();
    await rm(folder, { recursive: true, force: true });
  }
}
