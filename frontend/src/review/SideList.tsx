import { Box, Tabs, Text, UnstyledButton } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { MouseEvent, ReactNode } from "react";
import { historyQuery } from "../api/queries";
import type { Change, Expression, Region, Sheet } from "../api/types";
import { describeChange } from "./edits/describe";
import { stands } from "./edits/gestures";
import { ImageFacts } from "./ImageFacts";
import { SceneTexts } from "./SceneTexts";
import type { Bench } from "./useBench";

export type Focus = { expressionId?: string; regionIds?: readonly string[] };

const MOST_LISTED = 400;

/** What the side list holds and the keys step through: sentences, then boxes. */
export const rowsOf = (sheet: Sheet): (Expression | Region)[] =>
  [...sheet.expressions, ...sheet.regions].filter(stands);

export function SideList({ bench, onFocus }: { bench: Bench; onFocus: (row: Expression | Region) => void }) {
  const { sheet, project, expression, selection } = bench;
  const [expressions, regions] = [sheet.expressions.filter(stands), sheet.regions.filter(stands)];
  const listed = regions.filter((region, index) => index < MOST_LISTED || region === selection[0]);
  const hasTexts = sheet.image.scene_text || sheet.image.objects_text || sheet.image.details_text;
  return (
    <Tabs defaultValue="work" keepMounted={false}>
      <Box p="sm">
        <ImageFacts image={sheet.image} />
      </Box>
      <Tabs.List grow>
        <Tabs.Tab value="work">On this image</Tabs.Tab>
        {hasTexts && <Tabs.Tab value="scene">Scene</Tabs.Tab>}
        <Tabs.Tab value="history">History</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value="work">
        <Heading>Sentences ({expressions.length})</Heading>
        {expressions.map((row) => (
          <Row key={row.id} row={row} isFocused={row === expression} onClick={() => onFocus(row)}>
            <span
              style={{
                fontWeight:
                  !expression && selection.some(({ id }) => row.target_ids.includes(id)) ? 700 : undefined,
              }}
            >
              {row.text}
            </span>
          </Row>
        ))}
        <Heading>Boxes ({regions.length})</Heading>
        {listed.map((row) => {
          const category = project.categories.find(({ id }) => id === row.category_id);
          return (
            <Row
              key={row.id}
              row={row}
              isFocused={!expression && selection.includes(row)}
              onClick={(event) => bench.pick(row.id, { adding: event.shiftKey })}
            >
              <span style={{ color: category?.colour, flex: 1 }}>
                {row.is_ignore ? "ignored area" : category?.name}
              </span>
              {row.status === "proposed" && row.score?.toFixed(2)}
            </Row>
          );
        })}
        {listed.length < regions.length && <Heading>The others are on the image.</Heading>}
      </Tabs.Panel>
      <Tabs.Panel value="scene" p="sm">
        <SceneTexts bench={bench} />
      </Tabs.Panel>
      <Tabs.Panel value="history">
        <History bench={bench} />
      </Tabs.Panel>
    </Tabs>
  );
}

function Heading({ children }: { children: ReactNode }) {
  return (
    <Text size="xs" fw={600} c="dimmed" px="sm" pt="sm" pb={4}>
      {children}
    </Text>
  );
}

type RowProps = {
  row: Expression | Region;
  isFocused: boolean;
  onClick: (event: MouseEvent) => void;
  children: ReactNode;
};

export const scrollIntoView = (element: HTMLElement | null) =>
  void element?.scrollIntoView({ block: "nearest" });

function Row({ row, isFocused, onClick, children }: RowProps) {
  const isFlagged = row.kind === "expression" && row.flag && !row.flag.is_provisional;
  const [mark, label, colour] = isFlagged
    ? ["!", "flagged", "orange"]
    : row.status === "accepted"
      ? ["✓", "accepted", "green"]
      : ["○", "proposed", "gray"];
  return (
    <UnstyledButton
      className="row"
      aria-pressed={isFocused}
      onClick={onClick}
      ref={isFocused ? scrollIntoView : undefined}
    >
      <span
        role="img"
        aria-label={label}
        style={{ color: `var(--mantine-color-${colour}-5)`, flex: "0 0 12px", fontWeight: 700 }}
      >
        {mark}
      </span>
      {children}
    </UnstyledButton>
  );
}

function History({ bench: { sheet, project } }: { bench: Bench }) {
  const { data: edits } = useQuery(historyQuery(sheet.image.id, sheet.image.revision));
  if (edits?.length === 0) return <Heading>Nobody has edited this image yet.</Heading>;
  return edits?.map(({ id, author_name, created_at, changes }) => {
    const lines = Object.entries(
      Object.groupBy(changes, (change) => describeChange(change as Change, project.categories)),
    );
    return (
      <Box key={id} px="sm" pt="sm">
        <Text size="xs" c="dimmed">
          {author_name}, {new Date(created_at).toLocaleString()}
        </Text>
        {lines.slice(0, 5).map(([line, alike = []]) => (
          <Text key={line} size="sm">
            {line}
            {line && alike.length > 1 && ` (${alike.length} times)`}
          </Text>
        ))}
      </Box>
    );
  });
}
