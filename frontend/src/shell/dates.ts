export const day = (moment: string) => new Date(moment).toLocaleDateString("en-GB", { dateStyle: "medium" });
