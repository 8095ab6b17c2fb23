import type { Job } from "../api/types";

export const JOB_TITLES: Record<Job["kind"], string> = {
  import: "Import",
  draft: "Drafting",
  describe: "Rewording",
  enrich: "Describing",
  check: "Checking",
  trial: "Trial",
  calibrate: "Calibrating",
  rank: "Ordering",
  train: "Training",
  segment: "Click",
  similar: "Find similar",
  locate: "Finding a box",
  ground: "Finding boxes",
  recheck: "Checking",
  send_back: "Sending back",
  freeze: "Freezing",
  preview: "Preview",
  export: "Export",
  publish: "Export",
  evaluate: "Scoring",
};
