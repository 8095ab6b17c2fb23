import { ColorSwatch, Kbd, Modal, ScrollArea, Text, TextInput, UnstyledButton } from "@mantine/core";
import { type KeyboardEvent, useState } from "react";
import type { Category } from "../api/types";
import { scrollIntoView } from "./SideList";

type Props = { categories: readonly Category[]; onChoose: (id: number) => void; onClose: () => void };

export function CategoryPicker({ categories, onChoose, onClose }: Props) {
  const [search, setSearch] = useState("");
  const [moves, setMoves] = useState(0);
  const place = ({ name }: Category) => name.toLowerCase().indexOf(search.trim().toLowerCase());
  const matches = categories
    .filter((category) => place(category) >= 0)
    .toSorted((a, b) => place(a) - place(b));
  const active = matches.at(moves % matches.length);
  const choose = (category: Category) => {
    onChoose(category.id);
    onClose();
  };
  const onKeyDown = ({ key, nativeEvent }: KeyboardEvent) => {
    if (key === "ArrowDown" || key === "ArrowUp") setMoves(moves + (key === "ArrowDown" ? 1 : -1));
    if (key === "Enter" && active && !nativeEvent.isComposing) choose(active);
  };

  return (
    <Modal
      opened
      onClose={onClose}
      title="Category"
      size="sm"
      returnFocus={false}
      transitionProps={{ duration: 0 }}
    >
      <TextInput
        data-autofocus
        autoFocus
        aria-label="Search the categories"
        placeholder="Type to search"
        value={search}
        onKeyDown={onKeyDown}
        onChange={(event) => {
          setSearch(event.currentTarget.value);
          setMoves(0);
        }}
      />
      <ScrollArea.Autosize mt="xs" mah={360}>
        {matches.map((category) => (
          <UnstyledButton
            key={category.id}
            className="row"
            aria-pressed={category === active}
            ref={category === active ? scrollIntoView : undefined}
            onClick={() => choose(category)}
          >
            <ColorSwatch color={category.colour} size={10} />
            <span style={{ flex: 1 }}>{category.name}</span>
            {categories.indexOf(category) < 9 && <Kbd size="xs">{categories.indexOf(category) + 1}</Kbd>}
          </UnstyledButton>
        ))}
        {!matches.length && <Text c="dimmed">None. The project's settings can add it.</Text>}
      </ScrollArea.Autosize>
    </Modal>
  );
}
