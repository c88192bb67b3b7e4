import { html, nothing } from 'lit';

/** A part of the task's page, with what sums it up and its buttons beside its heading. */
export function section(
  title: string,
  content: unknown,
  { summary = '', tools = nothing }: { summary?: string; tools?: unknown } = {},
): unknown {
  return html`<section class="part" aria-label=${title}>
    <div class="part-head">
      <h2>${title}</h2>
      <span class="count">${summary}</span><span class="grow"></span>${tools}
    </div>
    ${content}
  </section>`;
}
