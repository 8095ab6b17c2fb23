import type { Bench } from "../useBench";

export const noBox = ({ selection }: Bench) => !selection.length && "Select a box first.";
export const noSingleBox = ({ selection }: Bench) => selection.length !== 1 && "Select one box first.";
export const noSentence = ({ expression }: Bench) => !expression && "Select a sentence first.";
