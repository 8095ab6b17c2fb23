/** `1 image`, `1,200 images`, `2 boxes`. */
export function counted(count: number, noun: string): string {
  const ending = count === 1 ? "" : noun.endsWith("x") ? "es" : "s";
  return `${count.toLocaleString("en")} ${noun}${ending}`;
}

export const figure = (value: number) => value.toLocaleString("en");

/** `2:05`, from seconds. */
export const clock = (seconds: number) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
