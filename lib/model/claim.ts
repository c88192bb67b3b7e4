import { isTime } from './event.ts';
import { asText, isObject, textsIn, type Json } from './json.ts';

/** The right to work on a task until a time. It counts only while the task is in progress. */
export type Claim = {
  by: string;
  /** The worktree that holds it: a clone's random id, a slash, and a digest of the worktree's name. */
  worker: string;
  until: string;
  /** Its length in milliseconds, which a heartbeat grants again. */
  lease: number;
  /** The remote accepted it before it counted. */
  remote: boolean;
  /** The workers whose concurrent claims lost to it. */
  beat: string[];
};

export function asClaim(value: Json | undefined): Claim | null {
  if (!isObject(value) || !isTime(value.until)) return null;
  return {
    by: asText(value.by) ?? '',
    worker: asText(value.worker) ?? '',
    until: value.until,
    lease: typeof value.lease === 'number' && value.lease > 0 && value.lease < 1e12 ? value.lease : 0,
    remote: value.remote === true,
    beat: textsIn(value.beat),
  };
}

export function isRunning(claim: Claim | null, now: number): boolean {
  return claim !== null && Date.parse(claim.until) > now;
}

export function cloneOf(worker: string): string {
  return worker.split('/', 1)[0]!;
}
