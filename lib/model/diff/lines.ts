/**
 * The lines of a text, each with its line end, so that a change of only that shows too.
 * Most lines of a large review are never looked at, so none is cut out until it is.
 */
export class Lines {
  readonly text: string;
  #starts: number[] | undefined;

  constructor(text = '') {
    this.text = text;
  }

  get length(): number {
    return this.#offsets.length - 1;
  }

  /** Where a line starts in the text. Past the last, the text's end. */
  offsetOf(line: number): number {
    return this.#offsets[line] ?? this.text.length;
  }

  /** Lines count from 0. */
  at(line: number): string {
    return this.between(line, line + 1);
  }

  between(from: number, to = Infinity): string {
    return this.text.slice(this.offsetOf(from), this.offsetOf(to));
  }

  slice(from = 0, to = Infinity): string[] {
    const lines: string[] = [];
    for (let line = from, end = Math.min(to, this.length); line < end; line++) lines.push(this.at(line));
    return lines;
  }

  get #offsets(): number[] {
    return (this.#starts ??= startsOf(this.text));
  }
}

function startsOf(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  if (starts.at(-1)! < text.length) starts.push(text.length);
  return starts;
}

/** Lines that two files have alike, one after the other. */
export interface Stretch {
  old: number;
  new: number;
  length: number;
}

/** How many lines are alike from two places on. It compares many at a time, which costs hardly more than one. */
function lengthAlike(before: Lines, after: Lines, oldAt: number, newAt: number): number {
  const most = Math.min(before.length - oldAt, after.length - newAt);
  let length = 0;
  for (let step = 16; step > 0;) {
    const end = length + step;
    if (
      end <= most &&
      before.between(oldAt + length, oldAt + end) === after.between(newAt + length, newAt + end)
    )
      length = end;
    else step >>= 1;
  }
  return length;
}

function nextStretch(
  before: Lines,
  after: Lines,
  oldFrom: number,
  newFrom: number,
  least: number,
): Stretch | undefined {
  const stretchAt = (oldAt: number | undefined, newAt: number | undefined): Stretch | undefined => {
    if (oldAt === undefined || newAt === undefined) return undefined;
    if (before.between(oldAt, oldAt + least) !== after.between(newAt, newAt + least)) return undefined;
    const length = lengthAlike(before, after, oldAt, newAt);
    return length < least ? undefined : { old: oldAt, new: newAt, length };
  };
  const [inOld, inNew] = [new Map<string, number>(), new Map<string, number>()];
  for (let ahead = 0; oldFrom + ahead < before.length || newFrom + ahead < after.length; ahead++) {
    const [oldLine, newLine] = [before.at(oldFrom + ahead), after.at(newFrom + ahead)];
    inOld.set(oldLine, oldFrom + ahead);
    inNew.set(newLine, newFrom + ahead);
    const found =
      stretchAt(oldFrom + ahead, inNew.get(oldLine)) ?? stretchAt(inOld.get(newLine), newFrom + ahead);
    if (found) return found;
  }
  return undefined;
}

/** The stretches of at least `least` lines that a reader going down both files would meet. It is quick, and may miss some. */
export function longStretches(before: Lines, after: Lines, least: number): Stretch[] {
  const stretches: Stretch[] = [];
  if (Math.min(before.length, after.length) < least) return stretches;
  let found = nextStretch(before, after, 0, 0, least);
  for (; found; found = nextStretch(before, after, found.old + found.length, found.new + found.length, least))
    stretches.push(found);
  return stretches;
}
