/** Where the command's name stands among the words after `nexus`, or -1. */
export function commandPosition(words: readonly string[]): number {
  return words.findIndex(
    (word, at) => !word.startsWith('-') && words[at - 1] !== '-C' && words[at - 1] !== '--author',
  );
}
