/** Moves the focus through a diff. Elements say which keys stop at them in `data-stop`. */
import { NxChunk } from './chunk.ts';

export type Stop = 'line' | 'change' | 'thread' | 'file';

/** The focused stop if it is on the screen, or else the first thing that is. */
function startIn(scroller: Element): { element: Element | undefined; isFocused: boolean } {
  const { top, bottom } = scroller.getBoundingClientRect();
  const isSeen = (element: Element): boolean =>
    element.getBoundingClientRect().bottom > top && element.getBoundingClientRect().top < bottom;
  const focused = document.activeElement?.closest('[data-stop]');
  if (focused && isSeen(focused)) return { element: focused, isFocused: true };
  return { element: [...scroller.querySelectorAll('.line, nx-thread')].find(isSeen), isFocused: false };
}

export async function step(scroller: Element, stop: Stop, direction: 1 | -1): Promise<void> {
  const { element: start, isFocused } = startIn(scroller);
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isNext = (element: Element): boolean =>
    (!start || (start.compareDocumentPosition(element) & side) !== 0 || (element === start && !isFocused)) &&
    (!(element instanceof NxChunk) || (!element.isDrawn && element.holds(stop)));
  for (;;) {
    const all = [...scroller.querySelectorAll<HTMLElement>(`[data-stop~=${stop}], nx-chunk`)];
    const next = direction > 0 ? all.find(isNext) : all.findLast(isNext);
    if (!(next instanceof NxChunk)) return focusStop(next, stop);
    await next.draw();
  }
}

function focusStop(element: HTMLElement | undefined, stop: Stop): void {
  if (!element) return;
  (element.matches('.line') ? [...element.querySelectorAll('button')].at(-1)! : element).focus({
    preventScroll: true,
  });
  if (stop === 'file') element.parentElement!.scrollIntoView();
  else element.scrollIntoView({ block: stop === 'line' ? 'nearest' : 'center' });
}

export const focusedIn = <Kind extends Element>(kind: new () => Kind, selector: string): Kind | undefined =>
  [document.activeElement?.closest(selector)].find((element): element is Kind => element instanceof kind);
