import type { Options } from '../../command.ts';
import { CONTENT_OPTIONS } from '../../input.ts';

export const EXAMPLE_ID = 'fix-the-login-loop';

export const BODY_OPTIONS = {
  content: { ...CONTENT_OPTIONS.content, also: 'body' },
  'content-file': { ...CONTENT_OPTIONS['content-file'], also: 'body-file' },
} as const satisfies Options;

export const REVISION_OPTION = {
  revision: { type: 'number', value: 'N', describe: 'Revision N, not the newest' },
} as const satisfies Options;
