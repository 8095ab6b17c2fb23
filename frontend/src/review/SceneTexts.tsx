import { Stack, Textarea } from "@mantine/core";
import { useState } from "react";
import type { Image } from "../api/types";
import type { Bench } from "./bench/useBench";
import { isComposing } from "./commands/keys";
import { changeImage } from "./edits/gestures";

export const LEVELS = { scene_text: "Scene", objects_text: "Salient objects", details_text: "Fine details" };

type Level = keyof typeof LEVELS;

const levels = Object.keys(LEVELS) as Level[];

export const hasTexts = (image: Image) => levels.some((level) => image[level]);

/** The expander's three texts. A correction is an edit like any other, and informs the image's next sentences. */
export function SceneTexts({ bench }: { bench: Bench }) {
  const { image } = bench.sheet;
  if (!hasTexts(image)) return null;
  return (
    <Stack gap={4}>
      {levels.map((level) => (
        <SceneText key={`${image.id}:${level}`} bench={bench} level={level} />
      ))}
    </Stack>
  );
}

function SceneText({ bench, level }: { bench: Bench; level: Level }) {
  const { image } = bench.sheet;
  // The image as it was when typing began, so that a colleague's correction meanwhile is a conflict.
  const [draft, setDraft] = useState<{ text: string; of: Image }>();
  return (
    <Textarea
      size="xs"
      variant="filled"
      autosize
      readOnly={bench.isReadOnly}
      maxLength={4000}
      label={LEVELS[level]}
      value={draft?.text ?? image[level]}
      onChange={({ currentTarget }) => setDraft({ text: currentTarget.value, of: draft?.of ?? image })}
      onKeyDown={(event) => {
        if (isComposing(event.nativeEvent) || !["Enter", "Escape"].includes(event.key)) return;
        event.preventDefault();
        event.stopPropagation();
        event.currentTarget.blur();
      }}
      onBlur={() => {
        if (draft) bench.edit(changeImage(draft.of, { [level]: draft.text.trim().replace(/\s+/g, " ") }));
        setDraft(undefined);
      }}
    />
  );
}
