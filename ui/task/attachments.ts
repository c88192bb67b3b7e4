import type { TaskPage } from 'git-nexus';
import { html, nothing } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import {
  Download,
  Ellipsis,
  File as FileIcon,
  FileCode,
  FileText,
  Film,
  Image,
  Link,
  Music,
  Trash2,
  Upload,
} from 'lucide';
import { NexusError } from '../../lib/model/errors.ts';
import { MIB } from '../../lib/model/limits.ts';
import { viewerOf } from '../../lib/model/viewers.ts';
import { byteSize, counted } from '../../lib/model/words.ts';
import { ask, send } from '../core/api.ts';
import { announce, change } from '../core/change.ts';
import { attempt, toast } from '../core/toasts.ts';
import { workspace } from '../core/workspace.ts';
import { download, openAttachment } from '../text/attachment.ts';
import { iconButton } from '../widgets/bits.ts';
import { openSheet } from '../widgets/dialog.ts';
import { icon } from '../widgets/icons.ts';
import { anchorOf, menu } from '../widgets/picker.ts';
import { section } from './section.ts';

type Owner = Pick<TaskPage, 'uid'> & { attachments: { path: string }[] };
type Named = [path: string, file: File];

const ICONS = { image: Image, video: Film, audio: Music, pdf: FileText, html: FileCode, text: FileText };

async function walk(entry: FileSystemEntry): Promise<Named[]> {
  const isFile = (one: FileSystemEntry): one is FileSystemFileEntry => one.isFile;
  const isFolder = (one: FileSystemEntry): one is FileSystemDirectoryEntry => one.isDirectory;
  if (isFile(entry))
    return [
      [entry.fullPath.slice(1), await new Promise<File>((resolve, reject) => entry.file(resolve, reject))],
    ];
  const [reader, found]: [FileSystemDirectoryReader | undefined, Named[][]] = [
    isFolder(entry) ? entry.createReader() : undefined,
    [],
  ];
  const next = (): Promise<FileSystemEntry[]> =>
    new Promise((resolve, reject) => (reader ? reader.readEntries(resolve, reject) : resolve([])));
  // A folder's hidden files, such as .env, are left out, as on the command line.
  for (let batch = await next(); batch.length > 0; batch = await next())
    for (const inner of batch) if (!inner.name.startsWith('.')) found.push(await walk(inner));
  return found.flat();
}

const named = (files: Iterable<File>): Named[] => [...files].map((file) => [file.name, file]);

/** What was dropped or pasted, with what is in any folders. */
export async function filesOf({ items, files }: DataTransfer): Promise<Named[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.some(({ isDirectory }) => isDirectory)
    ? (await Promise.all(entries.map(walk))).flat()
    : named(files);
}

/** Attaches files, and returns their paths. Every pasted screenshot has one name, so a name that is taken gets a number. */
export async function upload({ uid, attachments }: Owner, files: Named[], folder = ''): Promise<string[]> {
  const most = workspace.value?.attachmentLimits['max-total-mb'] ?? Infinity;
  if (files.reduce((sum, [, { size }]) => sum + size, 0) > most * MIB)
    throw new NexusError(
      'too_large',
      `the files have more than ${most} MiB together, which is the limit`,
      'Every clone fetches them and keeps them for good, so link to them if you can.',
    );
  const [form, taken] = [new FormData(), new Set(attachments.map(({ path }) => path.toLowerCase()))];
  const paths = files.map(([name, file]) => {
    let path = folder + name;
    for (let count = 2; taken.has(path.toLowerCase()); count++)
      path = folder + name.replace(/(\.[^./]+)?$/, `-${count}$1`);
    taken.add(path.toLowerCase());
    form.append(path, file);
    return path;
  });
  announce(
    await send(`attachFiles?id=${uid}`, form),
    `Attached ${paths.length === 1 ? paths[0] : counted(paths.length, 'file')}`,
  );
  return paths;
}

function linkTo(path: string): string {
  const target = encodeURI(path).replace(/[()#]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `${viewerOf(path) === 'image' ? '!' : ''}[${path.replace(/[[\]]/g, '\\$&')}](attachment:${target})`;
}

export const attachFor =
  (task: Owner) =>
  async (files: File[]): Promise<string> =>
    (await upload(task, named(files))).map(linkTo).join('\n');

export function chooseFiles(take: (files: Named[]) => Promise<unknown>): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
  input.addEventListener('change', () => attempt(take(named(input.files ?? []))));
  input.click();
}

async function prune(id: string): Promise<void> {
  const only = (await ask('pruneAttachments', { id, dryRun: true })).removed.map(({ path }) => path);
  const isAgreed = await openSheet<boolean>(
    'Remove what nothing links to',
    (close) =>
      html`<ul class="items">
          ${only.map((path) => html`<li><span class="clip">${path}</span></li>`)}
        </ul>
        <div class="toolbar">
          <span class="count">Their content stays in the history.</span><span class="grow"></span
          ><button class="primary" @click=${() => close(true)}>Remove ${counted(only.length, 'file')}</button>
        </div>`,
  );
  if (isAgreed)
    await change(
      'pruneAttachments',
      { id, only },
      ({ removed }) => `Removed ${counted(removed.length, 'file')}`,
    );
}

export function attachmentSection(task: TaskPage): unknown {
  const { uid, attachments } = task;
  const items = repeat(
    attachments,
    ({ path }) => path,
    ({ path, size, usedBy }) => {
      const choices = [
        { label: 'Download', icon: icon(Download), value: () => download(uid, path) },
        {
          label: 'Copy its link',
          icon: icon(Link),
          value: () =>
            navigator.clipboard.writeText(linkTo(path)).then(() => toast({ text: 'Copied the link' })),
        },
        {
          label: 'Remove',
          icon: icon(Trash2),
          value: () => change('removeAttachments', { id: uid, paths: [path] }, `Removed ${path}`),
        },
      ];
      const kind = viewerOf(path);
      return html`<li>
        ${icon(kind ? ICONS[kind] : FileIcon)}<button
          class="link clip"
          @click=${() => openAttachment(uid, path)}
        >
          ${path}</button
        ><span class="count">${byteSize(size)}</span> <span class="grow"></span
        ><span class="count clip wide-only"
          >${usedBy.length > 0 ? `in ${usedBy.join(', ')}` : 'not linked'}</span
        >
        ${iconButton(Ellipsis, `Actions for ${path}`, (event) => menu({ label: 'Choose an action', anchor: anchorOf(event), choices }))}
      </li>`;
    },
  );
  const tools = [
    attachments.some(({ usedBy }) => usedBy.length === 0)
      ? html`<button class="quiet" @click=${() => attempt(prune(uid))}>Prune…</button>`
      : nothing,
    iconButton(Upload, 'Attach files', () => chooseFiles((files) => upload(task, files))),
  ];
  return section(
    'Attachments',
    attachments.length > 0
      ? html`<ul class="items">
          ${items}
        </ul>`
      : nothing,
    { summary: attachments.length > 0 ? '' : 'Drop or paste files anywhere', tools },
  );
}
