const MIB = 1024 * 1024;

export const LIMITS = {
  titleCharacters: 1000,
  /** Of a body, a note or a field's value. */
  textCharacters: 4 * MIB,
  /** Of an id, a tag, a field's name or a person's name. */
  nameCharacters: 200,
  /** Of an import, a batch or a bulk file. */
  inputBytes: 500 * MIB,
  importRecords: 500_000,
  /** Of one Markdown file. */
  fileBytes: 32 * MIB,
  queryCharacters: 10_000,
  /** Of an imported value. */
  nesting: 64,
} as const;
