/** Bundles ui/. What the first view does not need is a chunk of its own, which is loaded when it is. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { root } from './root.js';

/**
 * esbuild makes a chunk for each set of views that share a file. If every view starts from the shell, the first needs one chunk, not fifteen.
 * @type {import('esbuild').Plugin}
 */
const viewsShareShell = {
  name: 'views-share-shell',
  setup(plugin) {
    const sources = readdirSync(join(root, 'ui'), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => join(root, 'ui', name));
    const views = new Set(
      sources.flatMap((source) =>
        [...readFileSync(source, 'utf8').matchAll(/import\('(\..+?)'\)/g)].map(([, path]) =>
          join(source, '..', path ?? ''),
        ),
      ),
    );
    // The virtualiser loads a layout only if it is given none, which never happens here.
    plugin.onResolve({ filter: /layouts\/flow\.js$/ }, ({ kind, path }) =>
      kind === 'dynamic-import' ? { path, external: true } : undefined,
    );
    plugin.onLoad({ filter: /[\\/]ui[\\/].*\.ts$/ }, ({ path }) =>
      views.has(path)
        ? {
            loader: 'ts',
            contents: `import ${JSON.stringify(join(root, 'ui/shell/app.ts'))};${readFileSync(path, 'utf8')}`,
          }
        : undefined,
    );
  },
};

/** @param {string} folder */
export async function buildPage(folder) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: { app: 'ui/main.ts', style: 'ui/styles/index.css', icon: 'ui/icon.svg' },
    outdir: folder,
    // A name changes with its content, so a browser may keep a file for good.
    entryNames: '[name]-[hash]',
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2023',
    minify: true,
    legalComments: 'linked',
    plugins: [viewsShareShell],
    metafile: true,
    logLevel: 'warning',
  });
  const outputs = Object.keys(metafile.outputs);
  /** @param {string} name */
  const named = (name) =>
    outputs.find((path) => basename(path).startsWith(`${name}-`) && !path.endsWith('.txt')) ?? '';
  const needed = new Set([named('app')]);
  for (const path of needed)
    for (const other of metafile.outputs[path]?.imports ?? [])
      if (other.kind === 'import-statement') needed.add(other.path);
  /** @param {string} path */
  const url = (path) => `/assets/${basename(path)}`;
  const tags = [
    `<link rel="icon" href="${url(named('icon'))}" />`,
    `<link rel="stylesheet" href="${url(named('style'))}" />`,
    ...[...needed].slice(1).map((path) => `<link rel="modulepreload" href="${url(path)}" />`),
    `<script type="module" src="${url(named('app'))}"></script>`,
  ];
  writeFileSync(
    join(folder, 'index.html'),
    readFileSync(join(root, 'ui/index.html'), 'utf8').replace('<!-- assets -->', tags.join('\n')),
  );
}
