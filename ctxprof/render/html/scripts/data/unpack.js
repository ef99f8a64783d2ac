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

/** An object for each row, with its `index`. */
export function unpackTable(columns, strings) {
  const rows = [];
  for (const [key, packed] of Object.entries(columns)) {
    const name = key.replace("$", "");
    unpackNumbers(packed).forEach((number, index) => {
      (rows[index] ??= { index })[name] = name === key ? number : strings[number];
    });
  }
  return rows;
}
