/** The address holds all that a view shows, so a link or a reload brings the same view back. */
import { Signal } from './signal.ts';

export const navigated = new Signal();

export type Params = Record<string, string | number | null | undefined>;

export const param = (name: string): string | undefined =>
  new URLSearchParams(location.search).get(name) ?? undefined;

export function numberParam(name: string): number | undefined {
  return /^\d{1,9}$/.test(param(name) ?? '') ? Number(param(name)) : undefined;
}

/** An address with some parameters. Those with no value are left out. */
export function addressOf(path: string, params: Params = {}, base = ''): string {
  const search = new URLSearchParams(base);
  for (const [name, value] of Object.entries(params)) {
    if (value === null || value === undefined || value === '') search.delete(name);
    else search.set(name, String(value));
  }
  return search.size > 0 ? `${path}?${search.toString()}` : path;
}

export const taskAddress = (id: string, params?: Params): string =>
  addressOf(`/task/${encodeURIComponent(id)}`, params);
export const reviewAddress = (id: string, params?: Params): string =>
  addressOf(`/review/${encodeURIComponent(id)}`, params);

export function go(address: string, how: 'push' | 'replace' = 'push'): void {
  if (address !== location.pathname + location.search) history[`${how}State`](null, '', address);
  navigated.send();
}

export function setParams(params: Params, how: 'push' | 'replace' = 'push'): void {
  go(addressOf(location.pathname, params, location.search), how);
}

addEventListener('popstate', () => navigated.send());

document.addEventListener('click', (event) => {
  const link = event.target instanceof Element ? event.target.closest('a[href^="/"]') : null;
  if (!link || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey)
    return;
  event.preventDefault();
  go(link.getAttribute('href')!);
});
