import type { Share } from "./queries";

export const percent = (share: number) =>
  share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });

export const interval = ({ low, high }: Share) => `${percent(low)} to ${percent(high)}`;
