import { Slider, Stack } from "@mantine/core";
import { memo } from "react";
import type { Category, Region } from "../../api/types";
import { figure } from "../../words";
import { Choice } from "../Choice";
import { CommandButton } from "../commands/CommandButton";
import { stands } from "../edits/gestures";
import { type BoxFilter, SHOWS } from "./filter";

export const CONFIDENCE_STEP = 0.05;

type Props = {
  regions: readonly Region[];
  categories: readonly Category[];
  filter: BoxFilter;
  onChange(filter: BoxFilter): void;
};

export const Filters = memo(({ regions, categories, filter, onChange }: Props) => {
  const { show = "standing", hide = [], least = 0 } = filter;
  const byCategory = Map.groupBy(regions.filter(stands), (region) => region.category_id);
  const hasScores = least > 0 || regions.some(({ status, score }) => status === "proposed" && score !== null);
  const toggle = (id: number) => {
    const hidden = hide.includes(id) ? hide.filter((other) => other !== id) : [...hide, id];
    onChange({ ...filter, hide: hidden.length ? hidden : undefined });
  };
  return (
    <Stack gap={6} p="xs">
      <Choice label="Show" options={SHOWS} value={show} onChange={(show) => onChange({ ...filter, show })} />
      <fieldset className="chips legend" aria-label="Categories shown">
        {categories
          .filter(({ id }) => byCategory.has(id) || hide.includes(id))
          .map(({ id, name, colour }) => (
            <button
              key={id}
              type="button"
              className="command"
              aria-pressed={!hide.includes(id)}
              onClick={() => toggle(id)}
            >
              <span className="swatch" style={{ background: colour }} />
              {name} <i>{figure(byCategory.get(id)?.length ?? 0)}</i>
            </button>
          ))}
      </fieldset>
      {hasScores && (
        <div className="confidence">
          <span>Confidence ≥ {least.toFixed(2)}</span>
          <Slider
            size="sm"
            flex={1}
            thumbLabel="Least confidence"
            label={null}
            max={1}
            step={CONFIDENCE_STEP}
            value={least}
            onChange={(least) => onChange({ ...filter, least: least || undefined })}
          />
        </div>
      )}
      {least > 0 && <CommandButton name="rejectWeak" />}
    </Stack>
  );
});
