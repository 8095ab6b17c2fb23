import { Button, Divider, Group, Input, NumberInput, Pill, Select, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { Project } from "../api/types";
import { dayAndTime } from "../shell/dates";
import { membersQuery } from "../team/queries";
import { appliesTo, filterOf, type Key, kindOf, type Search } from "./filter";

/** `replace` keeps the change out of the browser's history. */
export type Change = (changes: Partial<Search>, replace?: boolean) => void;
type Option = readonly [value: string | number | boolean, label: string];
type Range = Key extends infer One ? (One extends `min_${infer Name}` ? Name : never) : never;

const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const named = (...words: string[]) => words.map((word): Option => [word, capital(word)]);
const either = (yes: string, no: string): Option[] => [
  [true, yes],
  [false, no],
];
const SCENES = [
  ...[
    "city street",
    "crossroads",
    "highway",
    "car park",
    "residential area",
    "town square",
    "park",
    "harbour",
  ],
  ...["airport", "industrial site", "sports ground", "river", "coast", "forest", "farmland"],
];
const AUTHORSHIPS: Option[] = [
  ["written", "Written or drawn"],
  ["corrected", "Corrected"],
  ["accepted", "Accepted as it was"],
  ["imported", "Imported"],
  ["drafted", "Drafted"],
];
const percent = (share = 0) => `${Math.round(100 * share)}%`;

/** Filters that only a chart's bar sets. Each is shown in words, and can be taken away. */
function fromCharts({ word, flight, altitude, pitch, since, until, min_x, max_x, min_y, max_y }: Search) {
  const notes: [keys: Key[], said: string | false | undefined | 0][] = [
    [["word"], word && `The word “${word}”`],
    [["flight"], flight && "One flight"],
    [["altitude"], altitude && "Altitude unknown"],
    [["pitch"], pitch && "Camera pitch unknown"],
    [["since"], since && `Judged from ${dayAndTime(since)}`],
    [["until"], until && `Judged before ${dayAndTime(until)}`],
    [
      ["min_x", "max_x"],
      (min_x ?? max_x) !== undefined && `${percent(min_x)} to ${percent(max_x ?? 1)} across`,
    ],
    [
      ["min_y", "max_y"],
      (min_y ?? max_y) !== undefined && `${percent(min_y)} to ${percent(max_y ?? 1)} down`,
    ],
  ];
  return notes.filter(([, said]) => said);
}

export function Filters({ project, search, change }: { project: Project; search: Search; change: Change }) {
  const kind = kindOf(search);
  const { data: members = [] } = useQuery(membersQuery(project.id));
  const clear = (keys: string[]) => change(Object.fromEntries(keys.map((key) => [key, undefined])));

  function choice(key: Key, label: string, known: Option[]) {
    if (!appliesTo(kind, key)) return null;
    const value = search[key];
    const isKnown = value === undefined || known.some(([option]) => option === value);
    const options: Option[] = isKnown
      ? known
      : [...known, [value, key === "referee" ? "A former member" : `${value}`]];
    return (
      <Select
        size="xs"
        label={label}
        placeholder="Any"
        clearable
        clearButtonProps={{ "aria-label": `Clear ${label}` }}
        searchable={options.length > 8}
        data={options.map(([option, label]) => ({ value: `${option}`, label }))}
        value={value === undefined ? null : `${value}`}
        onChange={(chosen) => change({ [key]: options.find(([option]) => `${option}` === chosen)?.[0] })}
      />
    );
  }

  function range(name: Range, label: string, scale = 1) {
    if (!appliesTo(kind, `min_${name}`)) return null;
    const end = (key: Key, word: string) => {
      const value = search[key] as number | undefined;
      const shown = value === undefined ? "" : Number((value * scale).toFixed(2));
      const save = (typed: string) => {
        const next = Number.isNaN(Number.parseFloat(typed)) ? "" : Number.parseFloat(typed);
        if (next !== shown) change({ [key]: next === "" ? undefined : next / scale });
      };
      return (
        <NumberInput
          key={`${word} ${shown}`}
          size="xs"
          hideControls
          id={key}
          aria-label={`${label}: ${word}`}
          placeholder={word}
          defaultValue={shown}
          onBlur={({ currentTarget }) => save(currentTarget.value)}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && save(currentTarget.value)}
        />
      );
    };
    return (
      <div>
        <Input.Label size="xs" htmlFor={`min_${name}`}>
          {label}
        </Input.Label>
        <Group gap={4} grow wrap="nowrap">
          {end(`min_${name}`, "from")}
          {end(`max_${name}`, "under")}
        </Group>
      </div>
    );
  }

  const [notes, set] = [fromCharts(search), Object.keys(filterOf(kind, search))];
  return (
    <Stack gap="xs" p="md">
      <Button variant="default" size="xs" disabled={!set.length} onClick={() => clear(set)}>
        Clear all
      </Button>
      {notes.length > 0 && (
        <Pill.Group>
          {notes.map(([keys, said]) => (
            <Pill
              key={keys[0]}
              bg="dark.5"
              withRemoveButton
              removeButtonProps={{ "aria-label": `Clear: ${said}`, "aria-hidden": false, tabIndex: 0 }}
              onRemove={() => clear(keys)}
            >
              {said}
            </Pill>
          ))}
        </Pill.Group>
      )}
      <div className="filters">
        {choice(
          "category",
          "Category",
          project.categories.map(({ id, name }) => [id, name]),
        )}
        {choice("status", "Status", named("proposed", "accepted", "rejected"))}
        {choice("flagged", "Flag", either("Flagged", "Not flagged"))}
        {choice("described", "Sentence", either("Described", "Not described"))}
        {choice("needs_sentence", "Writing queue", either("In it", "Not in it"))}
        {choice(
          "referee",
          "Referee",
          members.map(({ user_id, name }) => [user_id, name]),
        )}
        {choice("authorship", "Authorship", AUTHORSHIPS)}
        {range("confidence", kind === "pairs" ? "Confidence, %" : "Score, %", 100)}
        {range("size", "Size, px")}
        {range("rivals", "Rivals")}
        {range("words", "Words")}
        {range("targets", "Targets")}
      </div>
      {kind !== "images" && <Divider label="On images with" labelPosition="left" />}
      <div className="filters">
        {choice("view", "Camera angle", [["top_down", "Top-down"], ...named("oblique", "unknown")])}
        {choice("light", "Light", named("day", "dusk", "night", "thermal", "unknown"))}
        {choice("weather", "Weather", named("sunny", "overcast", "fog", "rain", "snow", "unknown"))}
        {choice("scene", "Scene", named(...SCENES, "unknown"))}
        {choice("split", "Split", named("train", "val", "test"))}
        {choice("complete", "Complete", either("Yes", "No"))}
        {range("altitude", "Altitude, m")}
        {range("pitch", "Camera pitch, °")}
        {range("pairs", "Accepted pairs")}
      </div>
    </Stack>
  );
}
