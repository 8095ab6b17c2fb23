import { ActionIcon, Button, Group, Select, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { IconPlus, IconX } from "@tabler/icons-react";
import { useState } from "react";
import type { Category } from "../api/types";

type Attribute = Category["attributes"][number];
type Row = Attribute & { key: number; isNew: boolean };
type Props = { category: Category; onSave: (attributes: Attribute[]) => void; onCancel: () => void };

const blank = (key: number): Row => ({ key, isNew: true, name: "", values: [], placement: "before" });
const isBlank = ({ name, values }: Row) => !name.trim() && !values.length;

export function Attributes({ category, onSave, onCancel }: Props) {
  const [rows, setRows] = useState<Row[]>(() =>
    category.attributes.length
      ? category.attributes.map((one, key) => ({ ...one, key, isNew: false }))
      : [blank(0)],
  );
  const [wasTried, setTried] = useState(false);
  const change = (row: Row, changes: Partial<Attribute>) =>
    setRows((rows) => rows.map((other) => (other.key === row.key ? { ...other, ...changes } : other)));
  const noun = category.singular;

  function save() {
    const filled = rows.filter((row) => !isBlank(row));
    setTried(true);
    if (filled.every(({ name, values }) => name.trim() && values.length > 1)) {
      onSave(filled.map(({ name, values, placement }) => ({ name, values, placement })));
    }
  }

  return (
    <Stack gap="xs">
      {rows.map((row) => {
        const [value, isChecked] = [row.values[0], wasTried && !isBlank(row)];
        return (
          <Group key={row.key} gap="xs" align="start" wrap="nowrap">
            <TextInput
              aria-label="Attribute"
              placeholder="Attribute, such as state"
              w={190}
              maxLength={100}
              // Boxes hold their values under this name.
              readOnly={!row.isNew}
              variant={row.isNew ? "default" : "unstyled"}
              value={row.name}
              error={isChecked && !row.name.trim() && "Give it a name."}
              onChange={(event) => change(row, { name: event.currentTarget.value })}
            />
            <TagsInput
              aria-label="Values"
              placeholder={value ? "Another value" : "Values, such as parked, moving"}
              flex={1}
              maxTags={20}
              value={row.values}
              error={isChecked && row.values.length < 2 && "Give it two values or more."}
              onChange={(values) => change(row, { values })}
            />
            <Select
              aria-label="How a sentence says it"
              w={260}
              allowDeselect={false}
              data={[
                { value: "before", label: `the ${value ?? "parked"} ${noun}` },
                { value: "instead", label: `the ${value ?? "SUV"}` },
                { value: "after", label: `the ${noun} ${value ?? "with a trailer"}` },
              ]}
              value={row.placement}
              onChange={(placement) => placement && change(row, { placement })}
            />
            <ActionIcon
              variant="subtle"
              color="gray"
              size="input-sm"
              aria-label={`Remove the attribute ${row.name}`}
              onClick={() => setRows(rows.filter((other) => other !== row))}
            >
              <IconX size={16} />
            </ActionIcon>
          </Group>
        );
      })}
      <Group gap="xs" wrap="nowrap">
        <Button
          variant="subtle"
          color="gray"
          flex="none"
          leftSection={<IconPlus size={16} />}
          disabled={rows.length >= 10}
          onClick={() => setRows([...rows, blank((rows.at(-1)?.key ?? 0) + 1)])}
        >
          Another attribute
        </Button>
        <Text size="xs" c="dimmed" flex={1}>
          A box has one value of each. SigLIP suggests it, a referee sets it, and sentences then use it.
        </Text>
        <Button onClick={save}>Save</Button>
        <Button variant="default" onClick={onCancel}>
          Cancel
        </Button>
      </Group>
    </Stack>
  );
}
