// Numbers as people read them, in step with ctxprof/units.py.

/** As Python writes it: a number exactly halfway goes to the even digit, where `toFixed` takes the higher. */
function rounded(number, digits) {
  const isHalfway = (number * 2 ** (digits + 1)) % 2 === 1;
  return (isHalfway ? (2 * Math.round((number * 10 ** digits) / 2)) / 10 ** digits : number).toFixed(digits);
}

export function formatTokens(count) {
  if (count < 999.5) return rounded(count, 0);
  if (count < 999_500) return `${rounded(count / 1e3, count < 99_950 ? 1 : 0)}k`;
  return count < 999_950_000 ? `${rounded(count / 1e6, count < 1e7 ? 2 : 1)}M` : `${rounded(count / 1e9, 2)}B`;
}

export function formatCost(microdollars) {
  if (microdollars === null) return "unknown";
  if (microdollars > 0 && microdollars < 50) return "<$0.0001";
  const [whole, cents] = rounded(microdollars / 1e6, microdollars > 0 && microdollars < 9950 ? 4 : 2).split(".");
  return `$${formatCount(Number(whole))}.${cents}`;
}

export function formatTime(milliseconds) {
  if (milliseconds < 9950) return `${rounded(milliseconds / 1e3, 1)}s`;
  const seconds = Number(rounded(milliseconds / 1e3, 0));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  const padded = (number) => String(number).padStart(2, "0");
  if (hours >= 48) return `${Math.floor(hours / 24)}d${padded(hours % 24)}h`;
  if (hours) return `${hours}h${padded(minutes % 60)}m`;
  return minutes ? `${minutes}m${padded(seconds % 60)}s` : `${seconds}s`;
}

export const FORMATS = { tokens: formatTokens, waste: formatTokens, cost: formatCost, time: formatTime };

export function formatShare(part, whole) {
  const ratio = whole ? part / whole : 0;
  if (ratio > 0 && ratio < 0.0005) return "<0.1%";
  if (ratio >= 0.995 && ratio < 1 - 1e-9) return ">99%";
  return `${rounded(100 * ratio, ratio > 0 && ratio < 0.0995 ? 1 : 0)}%`;
}

export function formatChange(change, format) {
  return Math.abs(change) < 0.5 ? "±0" : (change > 0 ? "+" : "−") + format(Math.abs(change));
}

export function formatCount(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The span `start <= turn < end`, numbered from 1. */
export function formatTurns(start, end) {
  return end - start === 1 ? `turn ${end}` : `turns ${start + 1}–${end}`;
}

export function sumOf(items, figure) {
  return items.reduce((sum, item) => sum + figure(item), 0);
}

export function largestOf(items, figure) {
  return items.reduce((best, item) => (figure(item) > figure(best) ? item : best));
}
