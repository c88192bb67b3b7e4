import type { Check } from 'git-nexus';
import { html, nothing } from 'lit';
import { ListChecks } from 'lucide';
import { LIMITS } from '../../lib/model/limits.ts';
import { sentence } from '../core/toasts.ts';
import { icon } from '../widgets/icons.ts';

/** The fields of a `nexus-check` block, or what is wrong with it. */
function parse(block: string): Map<string, string> | string {
  const fields = new Map<string, string>();
  for (const entry of block.trim().split(/\n(?=\S)/)) {
    const [, name = '', value = ''] = /^(\w+):(.*)$/s.exec(entry) ?? [];
    if (!['text', 'source', 'finding'].includes(name))
      return name ? `'${name}' is not a field` : 'a line is not `field: value`';
    if (fields.has(name)) return `${name} is given twice`;
    fields.set(
      name,
      value
        .replace(/^\s*[|>]-?\n/, '')
        .replace(/\s+/g, ' ')
        .trim()
        .replace(/^(["'])(.*)\1$/, '$2'),
    );
  }
  const missing = ['text', 'source'].find((name) => !fields.get(name));
  if (missing) return `${missing} is missing`;
  return fields.get('text')!.length > LIMITS.checkCharacters
    ? `the text has more than ${LIMITS.checkCharacters} characters`
    : fields;
}

/** A check that a description asks for. It only shows the result of the task's check with the same text, if there is one. */
export function checkCard(block: string, checks: readonly Check[]): unknown {
  const fields = parse(block);
  if (typeof fields === 'string')
    return html`<div class="check-card invalid">
      <div>
        <b>This check cannot be read: ${fields}</b>
        <pre>${block}</pre>
      </div>
    </div>`;
  const status = checks.find(({ text }) => text === fields.get('text'))?.status;
  return html`<div class="check-card">
    ${icon(ListChecks)}
    <div>
      ${fields.get('text')}<small
        >From ${fields.get('source')}${fields.get('finding') ? ` · ${fields.get('finding')}` : ''}</small
      >
    </div>
    ${status ? html`<span class="chip tone ${status}">${sentence(status)}</span>` : nothing}
  </div>`;
}
