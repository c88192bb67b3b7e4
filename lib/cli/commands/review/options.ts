import { LIMITS } from '../../../model/limits.ts';
import type { Call, Options } from '../../command.ts';
import { readInput } from '../../input.ts';
import { usageError } from '../../parse.ts';

export const EXAMPLE_ID = 'fix-the-login-loop';

export const BODY_OPTIONS = {
  body: {
    type: 'repeated',
    short: 'm',
    also: 'content',
    value: 'TEXT',
    describe: 'The text; each use adds a paragraph',
  },
  'body-file': {
    type: 'text',
    also: 'content-file',
    value: 'FILE',
    describe: 'Take the text from FILE; - is stdin',
    completes: 'path',
  },
} as const satisfies Options;

export const REVISION_OPTION = {
  revision: { type: 'number', value: 'N', describe: 'Revision N, not the newest' },
} as const satisfies Options;

export async function bodyOf(
  name: string,
  { context, options }: Pick<Call<typeof BODY_OPTIONS>, 'context' | 'options'>,
): Promise<string | undefined> {
  const file = options['body-file'];
  if (file !== undefined && options.body) throw usageError(name, 'give --body or --body-file, not both');
  return file === undefined ? options.body?.join('\n\n') : readInput(context, file, LIMITS.fileBytes);
}
