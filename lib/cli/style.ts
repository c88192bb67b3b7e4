export type Paint = (text: string) => string;

export interface Style extends Record<
  'plain' | 'bold' | 'dim' | 'inverse' | 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan',
  Paint
> {
  /** Paints in a colour such as `#d73a4a`. */
  hex(color: string): Paint;
}

export function createStyle(colored: boolean): Style {
  const paint =
    (open: string | number, close = 39): Paint =>
    (text) =>
      colored && text !== '' ? `\x1b[${open}m${text}\x1b[${close}m` : text;
  return {
    plain: (text) => text,
    bold: paint(1, 22),
    dim: paint(2, 22),
    inverse: paint(7, 27),
    red: paint(31),
    green: paint(32),
    yellow: paint(33),
    blue: paint(34),
    magenta: paint(35),
    cyan: paint(36),
    hex(color) {
      const channels = color.slice(1).match(color.length === 4 ? /./g : /../g)!;
      // The 256-colour cube, which every terminal has.
      const [red, green, blue] = channels.map((channel) =>
        Math.round(parseInt(channel.padEnd(2, channel), 16) / 51),
      );
      return paint(`38;5;${16 + 36 * red! + 6 * green! + blue!}`);
    },
  };
}
