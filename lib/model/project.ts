import { foldAttachmentLimits, type AttachmentLimits } from './attachments.ts';
import { asText } from './json.ts';
import type { Registers } from './registers.ts';

export interface Label {
  name: string;
  color: string | null;
  description: string | null;
}

/** The settings that everyone who has the tasks shares. */
export interface Project {
  name: string | null;
  /** What the project asks of coding agents. */
  rules: string | null;
  labels: Label[];
  queries: { name: string; query: string }[];
  attachmentLimits: AttachmentLimits;
}

export const COLOR = /^#([\da-f]{3}|[\da-f]{6})$/i;

export function foldProject(registers: Registers): Project {
  const text = (name: string): string | null => asText(registers.get(name));

  return {
    name: text('name'),
    rules: text('rules'),
    labels: registers.members('label').map((name) => ({
      name,
      color: COLOR.exec(text(`label-color/${name}`) ?? '')?.[0] ?? null,
      description: text(`label-description/${name}`),
    })),
    queries: registers.members('query').map((name) => ({ name, query: text(`query/${name}`) ?? '' })),
    attachmentLimits: foldAttachmentLimits(registers),
  };
}
