// Compiles the launcher once for the tests of its set, where there is a C compiler.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'rt-launcher-'));
  const env = { ...process.env, REINS_HOME: folder };
  const { status, stdout, stderr } = spawnSync(process.execPath, ['dist/cli.js', 'install', '--launcher'], { env });
  if (status !== 0 && process.env.CI && process.platform !== 'win32') throw new Error(String(stderr));
  project.provide('launcher', status === 0 ? String(stdout).trim() : undefined);
  return () => rmSync(folder, { recursive: true });
}
