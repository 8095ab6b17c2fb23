/** `1 image`, `1,200 images`, `2 boxes`. */
export function counted(count: number, noun: string): string {
  const ending = count === 1 ? "" : noun.endsWith("x") ? "es" : "s";
  return `${count.toLocaleString("en")} ${noun}${ending}`;
}
