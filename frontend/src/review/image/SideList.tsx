import { useVirtualizer } from "@tanstack/react-virtual";
import { type MouseEvent, useEffect, useRef } from "react";
import type { Expression, Region } from "../../api/types";
import { figure } from "../../words";
import { nameOf } from "../bench/shapes";
import type { Bench } from "../bench/useBench";

export type Row = Expression | Region;

type Props = {
  bench: Bench;
  sentences: readonly Expression[];
  /** The row that the keys step from. */
  focusedId?: string;
  onFocus(row: Row): void;
};

const MARKS = { flagged: "!", accepted: "✓", proposed: "○", rejected: "✕" };

/** Sentences, then boxes. Only the rows in view are drawn. */
export function SideList({ bench, sentences, focusedId, onFocus }: Props) {
  const { project, expression, shown, selection } = bench;
  const lines = [
    `Sentences (${figure(sentences.length)})`,
    ...sentences,
    `Boxes (${figure(shown.length)})`,
    ...shown,
  ];
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 28,
    overscan: 4,
  });
  const at = lines.findIndex((line) => typeof line !== "string" && line.id === focusedId);
  useEffect(() => {
    if (at >= 0) list.scrollToIndex(at);
  }, [list, at]);

  const selected = new Set(expression ? [] : selection.map(({ id }) => id));
  const click = (row: Row, { shiftKey, ctrlKey, metaKey }: MouseEvent) =>
    row.kind === "region" && (shiftKey || ctrlKey || metaKey)
      ? bench.pick(row.id, { adding: true })
      : onFocus(row);
  const rowOf = (row: Row) => {
    const state = row.kind === "expression" && row.flag && !row.flag.is_provisional ? "flagged" : row.status;
    return (
      <button
        type="button"
        className="row"
        aria-pressed={row === expression || selected.has(row.id)}
        disabled={bench.isTyping}
        onClick={(event) => click(row, event)}
      >
        <span role="img" aria-label={state} className={`mark ${state}`}>
          {MARKS[state]}
        </span>
        {row.kind === "expression" ? (
          <span className={row.target_ids.some((id) => selected.has(id)) ? "grow related" : "grow"}>
            {row.text} {row.target_ids.length !== 1 && <i>{row.target_ids.length || "no"} targets</i>}
          </span>
        ) : (
          <>
            <span
              className="swatch"
              style={{ background: project.categories.find(({ id }) => id === row.category_id)?.colour }}
            />
            <span className="grow">{nameOf(row, project.categories)}</span>
            {row.status === "proposed" && row.score?.toFixed(2)}
          </>
        )}
      </button>
    );
  };
  const items = list.getVirtualItems();
  return (
    <div ref={scroller} className="scroller">
      <div style={{ height: list.getTotalSize(), paddingTop: items[0]?.start }}>
        {items.map(({ index, key }) => {
          const line = lines[index] ?? "";
          return (
            <div key={key} data-index={index} ref={list.measureElement}>
              {typeof line === "string" ? <h2 className="heading">{line}</h2> : rowOf(line)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
