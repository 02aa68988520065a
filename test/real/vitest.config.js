// The tests against other people's programs. scripts/test-real.js installs those, and runs this.
import { defineConfig } from 'vitest/config';
import { project } from '../../vitest.config.js';

export default defineConfig({ test: { maxWorkers: 2, projects: [project('real', ['test/real/*.real.js'])] } });
