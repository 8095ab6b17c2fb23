import { Checkbox, Stack, Text } from "@mantine/core";
import { counted } from "../../words";
import { CommandButton } from "../commands/CommandButton";
import { changeRegions } from "../edits/gestures";
import { attributeChoices } from "./actions/attributes";
import { nameOf } from "./shapes";
import type { Bench } from "./useBench";

/** What is known of the selected boxes, with their attributes to set. */
export function SelectionFacts({ bench }: { bench: Bench }) {
  const { selection, project, isReadOnly, digitsSetAttributes } = bench;
  const [first] = selection;
  if (bench.redaction)
    return <Text size="sm">This area is blurred in every export and endpoint call. N removes it.</Text>;
  if (!first) return null;
  const choices = attributeChoices(bench);
  return (
    <Stack gap={6}>
      {selection.length > 1 ? (
        <p className="facts">
          <b>{counted(selection.length, "box")} selected</b>
        </p>
      ) : (
        <p className="facts">
          <b>{nameOf(first, project.categories)}</b> {first.status}, from {first.made_by}
          {first.score !== null && `, score ${first.score.toFixed(2)}`}
        </p>
      )}
      {[...Map.groupBy(choices, ({ name }) => name)].map(([name, values]) => (
        <fieldset key={name} className="chips" disabled={isReadOnly}>
          <legend>{name}</legend>
          {values.map((choice) => (
            <button
              key={choice.value}
              type="button"
              className="command"
              aria-pressed={choice.isSet}
              onClick={choice.toggle}
            >
              {choice.isSet && "✓ "}
              {choice.value}
              {choice.isSuggested && <i>suggested</i>}
              {digitsSetAttributes && choices.indexOf(choice) < 9 && <kbd>{choices.indexOf(choice) + 1}</kbd>}
            </button>
          ))}
        </fieldset>
      ))}
      {choices.length > 0 && (
        <div className="chips">
          <CommandButton name="attributes" />
          {choices.some(({ isSuggested }) => isSuggested) && <CommandButton name="takeAttributes" />}
        </div>
      )}
      {bench.view === "image" && !isReadOnly && (
        <Checkbox
          size="xs"
          label="An area to ignore, not an object"
          checked={selection.every((region) => region.is_ignore)}
          onChange={({ currentTarget }) =>
            bench.edit(changeRegions(selection, { is_ignore: currentTarget.checked }))
          }
        />
      )}
    </Stack>
  );
}
