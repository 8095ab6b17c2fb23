import { type UseQueryResult, useQueries } from "@tanstack/react-query";
import { useMemo } from "react";
import { sheetQuery } from "../../api/queries";
import type { Sheet } from "../../api/types";
import { apply } from "./changes";
import { useOutbox } from "./outbox";

/** Sheets as the referee should see them: the server's, with their own unsaved edits on top. */
export function useSheets(imageIds: readonly number[]): {
  sheets: (Sheet | undefined)[];
  error: Error | null;
} {
  const waiting = useOutbox((outbox) => outbox.waiting);
  const { saved, error } = useQueries({ queries: imageIds.map(sheetQuery), combine });
  const sheets = useMemo(
    () =>
      saved.map((sheet) => {
        const changes = waiting
          .filter((edit) => edit.imageId === sheet?.image.id)
          .flatMap((edit) => edit.changes);
        return sheet && changes.length ? apply(sheet, changes) : sheet;
      }),
    [saved, waiting],
  );
  return { sheets, error };
}

const combine = (results: UseQueryResult<Sheet>[]) => ({
  saved: results.map((result) => result.data),
  error: results.find((result) => !result.data)?.error ?? null,
});
