import { ColorSwatch, Combobox, Group, Kbd, Modal, Text, TextInput, useCombobox } from "@mantine/core";
import { useEffect, useState } from "react";
import type { Category } from "../api/types";

type Props = { categories: readonly Category[]; onChoose: (id: number) => void; onClose: () => void };

export function CategoryPicker({ categories, onChoose, onClose }: Props) {
  const [search, setSearch] = useState("");
  const combobox = useCombobox({ opened: true });
  const { selectFirstOption } = combobox;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each search has a new first option
  useEffect(() => {
    const frame = requestAnimationFrame(selectFirstOption);
    return () => cancelAnimationFrame(frame);
  }, [search, selectFirstOption]);
  const matches = categories.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));

  return (
    <Modal opened onClose={onClose} title="Category" size="sm" transitionProps={{ duration: 0 }}>
      <Combobox
        store={combobox}
        onOptionSubmit={(id) => {
          onChoose(Number(id));
          onClose();
        }}
      >
        <Combobox.EventsTarget>
          <TextInput
            data-autofocus
            autoFocus
            aria-label="Search the categories"
            placeholder="Type to search"
            value={search}
            onChange={(event) => setSearch(event.currentTarget.value)}
          />
        </Combobox.EventsTarget>
        <Combobox.Options mt="xs" mah={360} style={{ overflowY: "auto" }}>
          {matches.map((category) => (
            <Combobox.Option key={category.id} value={String(category.id)}>
              <Group gap="xs">
                <ColorSwatch color={category.colour} size={12} />
                <Text size="sm" flex={1}>
                  {category.name}
                </Text>
                {categories.indexOf(category) < 9 && <Kbd size="xs">{categories.indexOf(category) + 1}</Kbd>}
              </Group>
            </Combobox.Option>
          ))}
          {!matches.length && <Combobox.Empty>None. The project's settings can add it.</Combobox.Empty>}
        </Combobox.Options>
      </Combobox>
    </Modal>
  );
}
