import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

function onPath(names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** The path of a Chromium. If there is none, root gets Debian's, and anyone else Playwright's. */
export function findChromium() {
  const find = () => process.env.CHROMIUM ?? onPath(NAMES) ?? [chromium.executablePath()].find(existsSync);
  if (find()) return find();
  const install =
    process.getuid?.() === 0 && onPath(['apt-get'])
      ? 'apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium fonts-liberation'
      : 'npx playwright-core install --no-shell chromium';
  console.warn(`Installing Chromium: ${install}`);
  execSync(install, {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
  return find();
}

export const launchChromium = (executablePath = findChromium()) =>
  chromium.launch({ executablePath, args: ['--disable-quic', '--disable-sync'] });
