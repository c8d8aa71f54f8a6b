// The client of the JSON API, and its types. docs/http-api.md says what the fields mean.

import { query } from "./route.js";

/** @typedef {{text: string, url: string}} Name */
/** @typedef {number | "inf" | "-inf"} Score */
/** @typedef {{key: Name, kind: "board" | "zset", size: number}} Listed */
/**
 * @typedef {{keys: Listed[], offset: number, total: number, progress: number, ageMillis: number,
 *   databases: {db: number, keys: number}[]}} Search
 */
/** @typedef {{name: string, start: number | null, end: number | null, incomplete: boolean, sealed: boolean}} Period */
/** @typedef {{name: string, kind: "period" | "all" | "rolling" | "span" | "trending"}} ViewName */
/** @typedef {ViewName & {periods: Period[]}} View */
/** @typedef {{period: string, cohort: number, divisions: number, promote: number, demote: number}} League */
/**
 * @typedef {{zone: string, order: "desc" | "asc", mode: "sum" | "best" | "latest", views: View[],
 *   dimensions: {name: string, incomplete: boolean}[], league: League | null}} Board
 */
/** @typedef {{key: Name, now: number, board: Board | null}} Key */
/** @typedef {{rank: number, member: Name, score: Score, meta: Name | null, previous: number | null}} Entry */
/**
 * @typedef {{now: number, total: number, start: number | null, end: number | null, final: boolean, sealed: boolean,
 *   view: ViewName & {zone: string} | null, offset: number, best: Score | null, compared: boolean, entries: Entry[]}} Ranking
 */
/** @typedef {{name: string, start: number, end: number, rank: number | null, score: Score | null}} Standing */
/**
 * @typedef {{member: Name, meta: Name | null, rank: number | null, score: Score | null, total: number,
 *   detail: Name | null, groups: Record<string, Name[]>, neighbours: Entry[], unit: string | null,
 *   history: Standing[], elsewhere: Standing[]}} Member
 */
/**
 * @typedef {{time: number, commandsPerSecond: number, latencyMeanMicros: number | null,
 *   latencyP99Micros: number | null, memoryBytes: number, clients: number, logBytes: number}} Sample
 */
/**
 * @typedef {{enabled: boolean, fsync: string | null, saving: boolean, snapshots: number,
 *   lastSnapshot: number | null, trouble: string | null}} Persistence
 */
/** @typedef {{addr: string, role: "leader" | "follower" | "learner", answering: boolean | null, lag: number | null}} SetNode */
/**
 * @typedef {{addr: string, isLeader: boolean, leader: string | null, problem: string | null,
 *   lastChange: {time: number, from: string | null, to: string} | null, nodes: SetNode[]}} ReplicaSet
 */
/**
 * @typedef {{now: number, version: string, port: number, tls: boolean, password: boolean, uptimeSeconds: number,
 *   commands: number, maxMemory: number, outOfMemory: boolean, persistence: Persistence,
 *   replicaSet: ReplicaSet | null, samples: Sample[]}} Server
 */
/** @typedef {{search: Search, key: Key, ranking: Ranking, member: Member, server: Server}} Answers */
/** @typedef {Parameters<typeof query>[0]} Arguments */

const patience = 8000;

/** The server's answer that it cannot show what was asked for. */
export class Refusal extends Error {}

/** The lack of an answer. */
export class Outage extends Error {}

/** The server's answer that the browser's password is not right, or no longer. */
export class SignedOut extends Error {}

/** Makes the calls of one visit to one route. */
export class Client {
  #visit;
  /** @type {Map<string, {answer: any, time: number}>} */
  #kept = new Map();

  /** @param {AbortSignal} visit Ends the calls when the reader moves on. */
  constructor(visit) {
    this.#visit = visit;
  }

  /**
   * @template {keyof Answers} Path
   * @param {Path} path
   * @param {Arguments} args
   * @returns {Promise<Answers[Path]>}
   */
  async get(path, args = {}) {
    // Unlike a relative address, this one has no user and password, which fetch refuses.
    const url = new URL(`api/${path}${query(args)}`, location.origin + location.pathname);
    const signal = AbortSignal.any([this.#visit, AbortSignal.timeout(patience)]);
    let response, body;
    try {
      response = await fetch(url, { signal, cache: "no-store", headers: { "X-Requested-With": "dashboard" } });
      // A header that is too large is refused before the API sees it, so not in JSON.
      body = response.status === 431 ? { error: "The name is too long to look up." } : await response.json();
    } catch (cause) {
      throw new Outage("The server does not answer.", { cause });
    }
    if (response.ok) return body;
    if (response.status === 401) throw new SignedOut("The server’s password has changed.");
    throw [400, 404, 410, 431].includes(response.status) ? new Refusal(body.error) : new Error(body.error);
  }

  /**
   * Is like get, for costly calls: it reuses an answer for as long as `fresh` accepts it.
   * @template {keyof Answers} Path
   * @param {Path} path
   * @param {Arguments} args
   * @param {(answer: Answers[Path], age: number) => boolean} fresh
   * @returns {Promise<Answers[Path]>}
   */
  async reuse(path, args, fresh) {
    const id = path + query(args);
    const kept = this.#kept.get(id);
    if (kept && fresh(kept.answer, performance.now() - kept.time)) return kept.answer;
    const answer = await this.get(path, args);
    this.#kept.set(id, { answer, time: performance.now() });
    return answer;
  }

  /** Drops the answers kept for reuse. */
  forget() {
    this.#kept.clear();
  }
}

/**
 * Lets a page go on without a part that the server refused: `await call.catch(refused)`.
 * @param {unknown} error
 */
export function refused(error) {
  if (error instanceof Refusal) return error;
  throw error;
}
