import type { FileDiff } from 'git-nexus';
import { html, nothing } from 'lit';
import { Check, ChevronRight } from 'lucide';
import { groupBy } from '../../lib/model/collections.ts';
import { icon } from '../widgets/icons.ts';

export interface TreeScene {
  current: string | undefined;
  viewed: ReadonlySet<string>;
  /** How many threads are open in each file. */
  open: ReadonlyMap<string | null, readonly unknown[]>;
  show(path: string): void;
}

function fileRow({ path, status }: FileDiff, name: string, scene: TreeScene): unknown {
  const open = scene.open.get(path)?.length;
  return html`<li>
    <button
      class="quiet"
      title=${path}
      aria-current=${path === scene.current ? 'true' : nothing}
      ?data-viewed=${scene.viewed.has(path)}
      @click=${() => scene.show(path)}
    >
      <span class="letter ${status}" role="img" aria-label=${status}
        >${status === 'unchanged' ? '·' : status[0]!.toUpperCase()}</span
      ><span class="clip">${name}</span><span class="grow"></span>
      ${open ? html`<span class="badge" title="Open threads">${open}</span>` : nothing}${scene.viewed.has(path) ? icon(Check) : nothing}
    </button>
  </li>`;
}

/** The files below a folder, in the diff's order. Folders that hold only a folder share a row. */
export function treeView(files: FileDiff[], scene: TreeScene, folder = ''): unknown {
  const nameIn =
    (prefix: string) =>
    ({ path }: FileDiff): string =>
      /^[^/]*\/?/.exec(path.slice(prefix.length))![0];
  return html`<ul>
    ${[...groupBy(files, nameIn(folder))].map(([first, own]) => {
      if (!first.endsWith('/')) return fileRow(own[0]!, first, scene);
      let name = first;
      for (
        let inner = new Set(own.map(nameIn(folder + name)));
        inner.size === 1 && [...inner][0]!.endsWith('/');
        inner = new Set(own.map(nameIn(folder + name)))
      )
        name += [...inner][0];
      return html`<li>
        <details open>
          <summary>${icon(ChevronRight)}<span class="clip">${name.slice(0, -1)}</span></summary>
          ${treeView(own, scene, folder + name)}
        </details>
      </li>`;
    })}
  </ul>`;
}
