/** One user's unsaved edits in this browser's database. Every tab shares them, and hears of the others' changes. */

import { openDB } from "idb";
import type { Changes } from "./changes";

export type Edit = {
  /** A version 7 UUID, so edits sort by time. */
  id: string;
  imageId: number;
  changes: Changes;
  /** It lost a conflict. It is kept, but not sent. */
  isSetAside?: boolean;
};

/** An edit as it now is, or its end. */
export type News = { edit: Edit; isGone?: boolean };

export type Store = ReturnType<typeof openStore>;

const EDITS = "edits";

export function openStore(userId: string, hear: (news: News) => void) {
  const name = `rea:${userId}`;
  const database = openDB(name, 1, { upgrade: (made) => made.createObjectStore(EDITS, { keyPath: "id" }) });
  const channel = new BroadcastChannel(name);
  channel.onmessage = ({ data }) => hear(data);
  return {
    all: async (): Promise<Edit[]> => (await database).getAll(EDITS),
    async write(news: News): Promise<void> {
      channel.postMessage(news);
      const transaction = (await database).transaction(EDITS, "readwrite", { durability: "strict" });
      const request = news.isGone ? transaction.store.delete(news.edit.id) : transaction.store.put(news.edit);
      transaction.commit(); // At once, lest the page be closed before its next task.
      await Promise.all([request, transaction.done]);
    },
    /** Writing stays possible, since a reply may still be on its way. */
    stopHearing() {
      channel.onmessage = null;
    },
  };
}
