import { Table, Text } from "@mantine/core";
import { figure } from "../words";
import { SPLITS, type SplitCounts } from "./queries";

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

/** Each split's counts, and its share of every row. */
export function SplitTable({ splits }: { splits: Record<string, SplitCounts> }) {
  const row = (count: (split: SplitCounts) => number | undefined) =>
    SPLITS.map((name) => (splits[name] && count(splits[name])) ?? 0);
  const categories = new Set(Object.values(splits).flatMap(({ regions }) => Object.keys(regions)));
  const totals: [string, number[]][] = [
    ["Flights", row(({ flights }) => flights)],
    ["Images", row(({ images }) => images)],
    ["Pairs", row(({ pairs }) => pairs)],
    ["Boxes", row(({ regions }) => sum(Object.values(regions)))],
  ];
  return (
    <Table tabularNums>
      <Table.Thead>
        <Table.Tr>
          <Table.Td />
          {SPLITS.map((split) => (
            <Table.Th key={split} ta="right" tt="capitalize">
              {split}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {totals.map(([title, counts]) => (
          <Row key={title} title={title} counts={counts} />
        ))}
        {[...categories].map((name) => (
          <Row
            key={name}
            title={name}
            isPart
            counts={row(({ regions }) => (Object.hasOwn(regions, name) ? regions[name] : 0))}
          />
        ))}
      </Table.Tbody>
    </Table>
  );
}

function Row({ title, counts, isPart }: { title: string; counts: number[]; isPart?: boolean }) {
  return (
    <Table.Tr>
      <Table.Th scope="row" fw={isPart ? 400 : 600} pl={isPart ? "xl" : undefined}>
        {title}
      </Table.Th>
      {counts.map((count, place) => (
        <Table.Td key={SPLITS[place]} ta="right">
          {figure(count)}
          <Text span size="xs" c="dimmed" display="inline-block" w={40}>
            {sum(counts) > 0 && `${Math.round((100 * count) / sum(counts))}%`}
          </Text>
        </Table.Td>
      ))}
    </Table.Tr>
  );
}
