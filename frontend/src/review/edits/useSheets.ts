import { type UseQueryResult, useQueries } from "@tanstack/react-query";
import { useMemo } from "react";
import { sheetQuery } from "../../api/queries";
import type { Sheet } from "../../api/types";
import { apply } from "./changes";
import { useOutbox } from "./outbox";

/** Only the first is in view. The others are loaded ahead, and change under a referee far less often. */
const AHEAD_REFRESH_MS = 10_000;

/** Sheets as the referee should see them: the server's, with their own unsaved edits on top. */
export function useSheets(imageIds: readonly number[]): {
  sheets: (Sheet | undefined)[];
  error: Error | null;
} {
  const waiting = useOutbox((outbox) => outbox.waiting);
  const isOpen = useOutbox((outbox) => outbox.isOpen);
  const queries = imageIds.map((id, place) => ({
    ...sheetQuery(id),
    ...(place > 0 && { refetchInterval: AHEAD_REFRESH_MS }),
  }));
  const { saved, error } = useQueries({ queries, combine });
  const sheets = useMemo(
    () =>
      saved.map((sheet) => {
        if (!isOpen || !sheet) return undefined;
        const changes = waiting
          .filter((edit) => edit.imageId === sheet.image.id)
          .flatMap((edit) => edit.changes);
        return changes.length ? apply(sheet, changes) : sheet;
      }),
    [saved, waiting, isOpen],
  );
  return { sheets, error };
}

const combine = (results: UseQueryResult<Sheet>[]) => ({
  saved: results.map((result) => result.data),
  error: results.find((result) => !result.data)?.error ?? null,
});
