// The other side of ../../packing.py.

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";
const DIGIT_VALUES = new Map([...DIGITS].map((digit, value) => [digit, value]));

export function unpackNumbers(text) {
  const numbers = [];
  let [sum, change, scale] = [0, 0, 1];
  for (const character of text) {
    const digit = DIGIT_VALUES.get(character);
    change += (digit % 32) * scale;
    scale *= 32;
    if (digit >= 32) continue;
    numbers.push((sum += change % 2 ? (1 - change) / 2 : change / 2));
    [change, scale] = [0, 1];
  }
  return numbers;
}

/** An array for each column. */
export function unpackColumns(packed, strings) {
  const unpack = ([key, text]) => {
    const numbers = unpackNumbers(text);
    return key.startsWith("$") ? [key.slice(1), numbers.map((number) => strings[number])] : [key, numbers];
  };
  return Object.fromEntries(Object.entries(packed).map(unpack));
}

/** An object for each row, with its `index`. */
export function unpackTable(packed, strings) {
  const rows = [];
  for (const [name, cells] of Object.entries(unpackColumns(packed, strings))) {
    cells.forEach((cell, index) => ((rows[index] ??= { index })[name] = cell));
  }
  return rows;
}
