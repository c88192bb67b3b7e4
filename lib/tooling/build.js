/** Builds dist/: the CLI's bundles and their launcher, and the library with its types. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from './root.js';

/** Libraries that reads never call. Each is a bundle of its own, so that reads never load it either. */
const SPLIT_OFF = [
  'isomorphic-git',
  'yargs',
  'yaml',
  'gray-matter',
  'diff',
  'csv-stringify/sync',
  'string-width',
];
/** Every write loads this one, so it holds only what Nexus calls, from the build that can be pruned. */
const ISOMORPHIC_GIT = "export { readObject, writeObject } from './node_modules/isomorphic-git/index.js';";

const dist = join(root, 'dist');
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** @param {string} name */
const bundleName = (name) => `./${name.replace('/', '-')}.js`;

/** @type {import('esbuild').BuildOptions} */
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
};

/** @type {import('esbuild').Plugin} */
const splitLibraries = {
  name: 'split-libraries',
  setup(plugin) {
    plugin.onResolve({ filter: /^[a-z]/ }, ({ path }) =>
      SPLIT_OFF.includes(path) ? { path: bundleName(path), external: true } : undefined,
    );
  },
};

/** @type {import('esbuild').Plugin} */
const dropUnusedImports = {
  name: 'drop-unused-imports',
  setup(plugin) {
    plugin.onResolve({ filter: /^[a-z]/ }, ({ path, importer }) =>
      importer.includes('isomorphic-git')
        ? { path: createRequire(importer).resolve(path), sideEffects: false }
        : undefined,
    );
  },
};

/**
 * Makes a bundle in the form that the launcher runs: ASCII only, inside a function of its module's variables.
 * @param {import('esbuild').BuildOptions} options
 */
async function launchable(options) {
  const { outputFiles } = await build({
    ...shared,
    format: 'cjs',
    write: false,
    minifyWhitespace: true,
    minifySyntax: true,
    supported: { 'dynamic-import': false },
    logOverride: { 'import-is-undefined': 'silent' },
    define: { VERSION: JSON.stringify(version), 'import.meta.url': '__url' },
    ...options,
  });
  const code = (outputFiles?.[0]?.text ?? '').replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const url = code.includes('__url') ? "const __url=require('node:url').pathToFileURL(__filename).href;" : '';
  return `(function(module,require,__filename){"use strict";const{exports}=module;${url}${code}\n})`;
}

async function buildCli() {
  /** @type {[string, string][]} */
  const bundles = [
    ['./cli.js', await launchable({ entryPoints: ['lib/cli/main.ts'], plugins: [splitLibraries] })],
  ];
  for (const name of SPLIT_OFF) {
    const whole = `import * as library from '${name}'; module.exports = Object.assign(typeof library.default === 'function' ? library.default : {}, library);`;
    const contents = name === 'isomorphic-git' ? ISOMORPHIC_GIT : whole;
    bundles.push([
      bundleName(name),
      await launchable({ stdin: { contents, resolveDir: root }, plugins: [dropUnusedImports] }),
    ]);
  }
  const id = createHash('sha256').update(JSON.stringify(bundles)).digest('hex').slice(0, 12);
  await build({
    ...shared,
    entryPoints: ['lib/cli/launcher.ts'],
    format: 'cjs',
    outfile: join(dist, 'launcher.cjs'),
    define: { BUILD_ID: JSON.stringify(id) },
  });
  for (const [name, code] of bundles) writeFileSync(join(dist, name), code);
}

async function buildLibrary() {
  await build({
    ...shared,
    entryPoints: ['lib/index.ts'],
    format: 'esm',
    packages: 'external',
    outfile: join(dist, 'index.js'),
  });
  const emitTypes = [
    '--noEmit',
    'false',
    '--noCheck',
    '--declaration',
    '--emitDeclarationOnly',
    '--rootDir',
    'lib',
    '--outDir',
    'dist/types',
  ];
  execFileSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), ...emitTypes], {
    cwd: root,
    stdio: 'inherit',
  });
}

rmSync(dist, { recursive: true, force: true });
await buildCli();
await buildLibrary();
