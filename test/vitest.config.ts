import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: import.meta.dirname,
    globalSetup: ['support/global-setup.ts'],
    env: { TZ: 'UTC' },
    // Real processes on a busy machine are slow. No test measures time.
    testTimeout: 180_000,
    // Removing the scratch repositories takes longer than the default allows.
    teardownTimeout: 120_000,
    maxWorkers: 3,
  },
});
