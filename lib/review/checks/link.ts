import * as v from 'valibot';
import { NexusError } from '../../model/errors.ts';
import { evidenceLinks } from '../../model/review/checks.ts';
import { defineMutation } from '../../store/mutation.ts';
import { attachmentsAt } from '../../tasks/attachments/stored.ts';
import { changeCheck, checkInput, evidenceValues } from './checks.ts';

const linkInput = () =>
  v.strictObject({ ...checkInput(), paths: v.pipe(v.array(v.string()), v.nonEmpty('name an attachment')) });

/** Makes attachments a check's evidence: all of them, or none. */
export const linkEvidence = defineMutation({
  name: 'verify link',
  input: linkInput(),
  apply: (transaction, input) =>
    changeCheck(transaction, input, (check, task) => {
      const paths = input.paths
        .flatMap((path) => attachmentsAt(transaction.view, task.row, path).found)
        .map(({ path }) => path);
      const twice = paths.find((path, at) => check.evidence.includes(path) || paths.indexOf(path) < at);
      if (twice)
        throw new NexusError(
          'exists',
          `${twice} would be linked to ${check.id} twice`,
          'Leave it out. Nothing was changed.',
        );
      return evidenceValues(transaction, task, check, paths);
    }),
});

/** The files stay attached. */
export const unlinkEvidence = defineMutation({
  name: 'verify unlink',
  input: linkInput(),
  apply: (transaction, input) =>
    changeCheck(transaction, input, (check, { uid }) => {
      const stranger = input.paths.find((path) => !check.evidence.includes(path));
      if (stranger !== undefined)
        throw new NexusError(
          'not_found',
          `${stranger} is not evidence of ${check.id}`,
          `\`nexus verify list ${input.id}\` shows what is. Nothing was changed.`,
        );
      const links = evidenceLinks(transaction.registers(uid)).filter(
        ({ key, path }) => key === check.key && input.paths.includes(path),
      );
      return Object.fromEntries(links.map(({ name }) => [name, null]));
    }),
});
