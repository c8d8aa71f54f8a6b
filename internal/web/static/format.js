// Turns numbers, times and users' text into what is shown.

/** @import { Score } from "./api.js" */

const maxDecimals = 3;
const byDecimals = Array.from({ length: maxDecimals + 1 }, (_, digits) =>
  new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }));

/** Formats a whole number: 12,345. */
export const count = byDecimals[0].format;

/** Formats a number to three digits: 12.3K. */
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/**
 * @param {number} n
 * @param {string} noun
 */
export function plural(n, noun) {
  return `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {Score} score */
export function toNumber(score) {
  return score === "inf" ? Infinity : score === "-inf" ? -Infinity : score;
}

/**
 * Returns how many decimals make a column of scores line up.
 * @param {Score[]} scores
 */
export function decimals(scores) {
  return Math.max(0, ...scores.map((value) => String(Number(toNumber(value).toFixed(maxDecimals))).split(".")[1]?.length ?? 0)
    .filter((digits) => digits <= maxDecimals));
}

/**
 * @param {Score | null} value
 * @param {number} [digits]
 */
export function score(value, digits) {
  if (value === null) return "–";
  const number = toNumber(value);
  const size = Math.abs(number);
  const extreme = (size > 0 && size < 10 ** -maxDecimals) || (size > 2 ** 53 && size < Infinity);
  return (extreme ? number.toExponential(2) : byDecimals[digits ?? decimals([value])].format(number)).replace(/^-/, "−");
}

/** @param {number} n */
export function bytes(n) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), units.length - 1);
  return `${Number((n / 1024 ** power).toFixed(1))} ${units[power]}`;
}

/** @param {number} n */
export function micros(n) {
  return n < 1000 ? `${compact(n)} µs` : n < 1e6 ? `${compact(n / 1000)} ms` : `${compact(n / 1e6)} s`;
}

/**
 * Formats a length of time as 3d 04h 05m, 4h 05m 06s or 6s.
 * @param {number} milliseconds
 */
export function duration(milliseconds) {
  const s = Math.max(0, Math.ceil(milliseconds / 1000));
  const parts = Object.entries({ d: s / 86400, h: (s / 3600) % 24, m: (s / 60) % 60, s: s % 60 });
  const first = parts.findIndex(([unit, n]) => n >= 1 || unit === "s");
  return parts.slice(first, first + 3).map(([unit, n], i) => String(Math.floor(n)).padStart(i ? 2 : 1, "0") + unit).join(" ");
}

/** @satisfies {Record<string, Intl.DateTimeFormatOptions>} */
const dateStyles = {
  second: { hour: "2-digit", minute: "2-digit", second: "2-digit" },
  minute: { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" },
  date: { day: "numeric", month: "short", year: "numeric" },
  weekday: { weekday: "short", day: "numeric", month: "short", year: "numeric" },
  month: { month: "long", year: "numeric" },
  monthNumber: { month: "numeric" },
  year: { year: "numeric" },
};

/** @type {Map<string, Intl.DateTimeFormat>} Making one takes far longer than using it. */
const dateFormats = new Map();

/**
 * @param {number} time
 * @param {keyof typeof dateStyles} style
 * @param {string} [timeZone] By default the reader's.
 */
export function date(time, style, timeZone) {
  const id = `${style} ${timeZone}`;
  const format = dateFormats.get(id) ?? new Intl.DateTimeFormat("en-GB", { ...dateStyles[style], timeZone });
  dateFormats.set(id, format);
  return format.format(time);
}

/**
 * Escapes the characters that would break a line or reorder the text around them, and all
 * those of a text that would look blank.
 * @param {string} text
 */
export function visible(text) {
  const looksBlank = /^[\s\p{Default_Ignorable_Code_Point}\u2800]+$/u.test(text);
  const hidden = looksBlank ? /[^]/g : /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
  return text.replace(hidden, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
