import { figure } from "../words";
import type { Share } from "./queries";

export const percent = (share: number) =>
  share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });

export const interval = ({ low, high }: Share) => `${percent(low)} to ${percent(high)}`;

/** The server counts waiting pairs only so far. */
export const capped = (count: number) => `${figure(count)}${count >= 1000 ? "+" : ""}`;
