export const day = (moment: string) => new Date(moment).toLocaleDateString("en-GB", { dateStyle: "medium" });

export const dayAndTime = (moment: string) =>
  new Date(moment).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
