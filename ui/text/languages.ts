import type { LanguageFn } from 'highlight.js';

type Load = () => Promise<{ default: LanguageFn }>;

/** Each grammar, by the extensions and the names that stand for it. */
const GRAMMARS: Record<string, Load> = {
  'js jsx mjs cjs javascript': () => import('highlight.js/lib/languages/javascript'),
  'ts tsx mts cts typescript': () => import('highlight.js/lib/languages/typescript'),
  'json jsonc jsonl': () => import('highlight.js/lib/languages/json'),
  'py pyi python': () => import('highlight.js/lib/languages/python'),
  'go golang': () => import('highlight.js/lib/languages/go'),
  'rs rust': () => import('highlight.js/lib/languages/rust'),
  'c h': () => import('highlight.js/lib/languages/c'),
  'cc cpp cxx hh hpp c++': () => import('highlight.js/lib/languages/cpp'),
  'cs csharp': () => import('highlight.js/lib/languages/csharp'),
  java: () => import('highlight.js/lib/languages/java'),
  'kt kts kotlin': () => import('highlight.js/lib/languages/kotlin'),
  'scala sbt': () => import('highlight.js/lib/languages/scala'),
  swift: () => import('highlight.js/lib/languages/swift'),
  dart: () => import('highlight.js/lib/languages/dart'),
  'rb ruby gemfile rakefile': () => import('highlight.js/lib/languages/ruby'),
  php: () => import('highlight.js/lib/languages/php'),
  'ex exs elixir': () => import('highlight.js/lib/languages/elixir'),
  'hs haskell': () => import('highlight.js/lib/languages/haskell'),
  lua: () => import('highlight.js/lib/languages/lua'),
  'pl pm perl': () => import('highlight.js/lib/languages/perl'),
  'sh bash zsh shell': () => import('highlight.js/lib/languages/bash'),
  'ps1 powershell': () => import('highlight.js/lib/languages/powershell'),
  sql: () => import('highlight.js/lib/languages/sql'),
  'html htm xml svg vue svelte': () => import('highlight.js/lib/languages/xml'),
  css: () => import('highlight.js/lib/languages/css'),
  'scss less': () => import('highlight.js/lib/languages/scss'),
  'md markdown': () => import('highlight.js/lib/languages/markdown'),
  'yml yaml': () => import('highlight.js/lib/languages/yaml'),
  'toml ini cfg': () => import('highlight.js/lib/languages/ini'),
  dockerfile: () => import('highlight.js/lib/languages/dockerfile'),
  'mk makefile': () => import('highlight.js/lib/languages/makefile'),
  'diff patch': () => import('highlight.js/lib/languages/diff'),
};

/** The grammar for a path, or for the name after a code fence. */
export function grammarFor(name: string): [key: string, load: Load] | undefined {
  const last = name.toLowerCase().split(/[./]/).at(-1)!;
  return Object.entries(GRAMMARS).find(([names]) => names.split(' ').includes(last));
}
