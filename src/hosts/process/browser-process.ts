import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import type { Environment } from '../../base/home.ts';

const KEPT_OUTPUT = 8000;

/** Ends a process and all that it started. It must lead a process group, as a detached child does. */
export function killTree(pid: number): void {
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // It has already gone.
  }
}

const running = new Set<BrowserProcess>();
process.on('exit', () => {
  for (const browser of running) browser.kill();
});

/** A launched browser, with two extra pipes for its protocol. */
export class BrowserProcess {
  readonly child: ChildProcess;
  /** Resolves when the process has ended, with how. */
  readonly exited: Promise<string>;
  /** The end of what it wrote to stderr. */
  output = '';

  /** Without `showsWindow`, Windows hides the program's first window, which for a driver is its console. */
  constructor(program: string, args: string[], env: Environment, { showsWindow = false } = {}) {
    const detached = process.platform !== 'win32';
    this.child = spawn(program, args, {
      env,
      detached,
      windowsHide: !showsWindow,
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    });
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.output = (this.output + text).slice(-KEPT_OUTPUT);
    });
    running.add(this);
    this.exited = new Promise<string>((resolve) => {
      this.child.on('error', (error) => resolve(error.message));
      this.child.on('exit', (code, signal) =>
        resolve(signal ? `it was ended by ${signal}` : `it exited with code ${code}`),
      );
    }).finally(() => {
      this.kill();
      running.delete(this);
    });
  }

  kill(): void {
    if (this.child.pid && running.has(this)) killTree(this.child.pid);
  }
}
