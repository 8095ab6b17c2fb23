import {
  Autocomplete,
  Badge,
  Button,
  Checkbox,
  Group,
  ScrollArea,
  SimpleGrid,
  Stack,
  Table,
  Text,
} from "@mantine/core";
import { useMemo } from "react";
import type { Category } from "../api/types";
import { counted, figure } from "../words";
import type { Preview } from "./types";

type Props = { preview: Preview };

const MOST_SETS = 50;
const colourOf = (place: number) => `hsl(${(place * 137.5 + 170) % 360} 90% 65%)`;

export function LabelSets({ preview, onPrefer }: Props & { onPrefer: (name: string) => void }) {
  const sets = preview.label_sets;
  const total = (key: "regions" | "ignore_regions" | "expressions") =>
    sets.reduce((sum, set) => sum + set[key], 0);
  const brought = Object.entries({
    [sets.length ? "image" : "file"]: preview.files,
    box: total("regions"),
    "ignore region": total("ignore_regions"),
    sentence: total("expressions"),
  }).flatMap(([noun, count]) => (count ? [counted(count, noun)] : []));
  return (
    <Stack gap={6}>
      <Text fw={600}>{brought.join(", ") || "Nothing here can be imported."}</Text>
      <ScrollArea.Autosize mah={150} type="auto">
        {sets.slice(0, MOST_SETS).map((set) => (
          <Group key={`${set.name}:${set.format}`} gap="xs" wrap="nowrap" py={2}>
            <Badge variant={set.images ? "light" : "default"} tt="none" flex="none">
              {set.title}
            </Badge>
            <Text size="sm" c="dimmed" style={{ overflowWrap: "anywhere" }}>
              {set.name === "." ? "Labels" : set.name}:{" "}
              {set.yields_to
                ? `left out where ${set.yields_to} has the same objects.`
                : [`labels for ${counted(set.images, "image")}.`, ...set.notes].join(" ")}
            </Text>
            {set.yields_to && (
              <Button size="compact-xs" variant="default" flex="none" onClick={() => onPrefer(set.name)}>
                Take this instead
              </Button>
            )}
          </Group>
        ))}
        {sets.length > MOST_SETS && <Text size="sm">And {figure(sets.length - MOST_SETS)} more.</Text>}
      </ScrollArea.Autosize>
    </Stack>
  );
}

export function Samples({ preview: { samples, categories } }: Props) {
  if (!samples.length) return null;
  const colours = new Map(categories.map(({ name }, place) => [name, colourOf(place)]));
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xs">
      {samples.map(({ name, width, height, picture, boxes, sentence }) => (
        <div key={name}>
          <svg
            role="img"
            aria-label={`${name}, with ${counted(boxes.length, "box")}`}
            viewBox={`0 0 ${width} ${height}`}
            style={{ display: "block", width: "100%", height: 246, background: "black", borderRadius: 4 }}
          >
            <image href={picture} width={width} height={height} preserveAspectRatio="none" />
            {boxes.map(({ box: { cx, cy, w, h, angle }, category, is_ignore }, place) => (
              <rect
                // biome-ignore lint/suspicious/noArrayIndexKey: they have no ids, and never change places
                key={place}
                {...{ x: cx - w / 2, y: cy - h / 2, width: w, height: h }}
                transform={`rotate(${angle} ${cx} ${cy})`}
                fill="none"
                stroke={is_ignore ? "white" : colours.get(category)}
                strokeDasharray={is_ignore ? "3 3" : undefined}
                vectorEffect="non-scaling-stroke"
              >
                <title>{is_ignore ? "Ignore region" : category}</title>
              </rect>
            ))}
          </svg>
          <Text size="xs" c="dimmed" truncate mt={2}>
            {sentence ?? name}
          </Text>
        </div>
      ))}
    </SimpleGrid>
  );
}

type TableProps = Props & {
  known: Category[];
  /** Null leaves a category out. */
  renames: Record<string, string | null>;
  onChange: (renames: Record<string, string | null>) => void;
};

export function CategoryTable({ preview: { categories }, known, renames, onChange }: TableProps) {
  const names = useMemo(() => known.map(({ name }) => name), [known]);
  if (!categories.length) return null;
  const isKnown = (name: string) => names.some((other) => other.toLowerCase() === name.trim().toLowerCase());
  const renameOf = (name: string) => (Object.hasOwn(renames, name) ? renames[name] : "");
  const brought = new Set(
    categories.flatMap(({ name }) =>
      renameOf(name) === null ? [] : [(renameOf(name) || name).trim().toLowerCase()],
    ),
  );
  const open = known.filter(({ name, is_landmark }) => !is_landmark && !brought.has(name.toLowerCase()));
  return (
    <Table verticalSpacing={3}>
      {open.length > 0 && (
        <Table.Caption ta="left">
          These labels say nothing of the project's{" "}
          {open
            .slice(0, 8)
            .map(({ name }) => name)
            .join(", ")}
          {open.length > 8 && " and more"}. Their images will not be complete, which exports for detectors
          need. Map categories to those, or remove the ones that you do not use in Settings.
        </Table.Caption>
      )}
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Category in the files</Table.Th>
          <Table.Th ta="right">Boxes</Table.Th>
          <Table.Th colSpan={2}>Import as</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {categories.map(({ name, regions }, place) => {
          const rename = renameOf(name);
          const set = (to: string | null) => onChange({ ...renames, [name]: to });
          return (
            <Table.Tr key={name}>
              <Table.Td>
                <Checkbox
                  label={name}
                  color={colourOf(place)}
                  iconColor="black"
                  checked={rename !== null}
                  onChange={({ target }) => set(target.checked ? "" : null)}
                />
              </Table.Td>
              <Table.Td ta="right">{figure(regions)}</Table.Td>
              <Table.Td w={260}>
                <Autocomplete
                  size="xs"
                  aria-label={`Import ${name} as`}
                  placeholder={name}
                  maxLength={100}
                  data={names}
                  limit={50}
                  disabled={rename === null}
                  value={rename ?? ""}
                  onChange={set}
                />
              </Table.Td>
              <Table.Td c="dimmed" w={150}>
                {rename === null ? "Left out" : isKnown(rename || name) ? "In the project" : "New category"}
              </Table.Td>
            </Table.Tr>
          );
        })}
      </Table.Tbody>
    </Table>
  );
}

export function Problems({ preview: { problems, problem_count } }: Props) {
  if (!problem_count) return null;
  return (
    <div>
      <Text fw={600} size="sm">
        {counted(problem_count, "problem")}. These entries will be left out.
      </Text>
      <ScrollArea.Autosize mah={140} type="auto" viewportProps={{ tabIndex: 0 }}>
        {[...new Set(problems)].map((problem) => (
          <Text key={problem} size="sm" c="orange.3" style={{ overflowWrap: "anywhere" }}>
            {problem}
          </Text>
        ))}
      </ScrollArea.Autosize>
    </div>
  );
}
