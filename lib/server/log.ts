import { safeLine } from '../model/safe-text.ts';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Never give it a query string, a header or a body: those hold the secret, and users' text. */
export type Log = (level: LogLevel, message: string) => void;

export function createLog(least: LogLevel, write: (line: string) => void): Log {
  return (level, message) => {
    if (LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(least))
      write(`${new Date().toISOString()} ${level.padEnd(5)} ${safeLine(message)}\n`);
  };
}
