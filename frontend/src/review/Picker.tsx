import { ColorSwatch, Modal, Text, TextInput } from "@mantine/core";
import { type KeyboardEvent, useId, useState } from "react";
import type { Category } from "../api/types";
import { isComposing } from "./commands/keys";

type Choice = { label: string; key?: string; colour?: string; isDimmed?: boolean; choose(): void };

type Props = {
  title: string;
  searchLabel: string;
  /** Said when nothing matches. */
  nothing: string;
  choices: readonly Choice[];
  /** One more choice, made of what was typed. */
  typed?(text: string): Choice;
  onClose(): void;
};

const scrollIntoView = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

/** A list to choose from by typing. */
export function Picker({ title, searchLabel, nothing, choices, typed, onClose }: Props) {
  const [search, setSearch] = useState("");
  const [moves, setMoves] = useState(0);
  const id = useId();
  const wanted = search.trim();
  const place = ({ label }: Choice) => label.toLowerCase().indexOf(wanted.toLowerCase());
  const matches = choices.filter((choice) => place(choice) >= 0).sort((a, b) => place(a) - place(b));
  if (typed && wanted && !matches.some(({ label }) => label.length === wanted.length))
    matches.push(typed(wanted));
  const active = matches.at(moves % matches.length);
  const choose = (choice: Choice) => {
    onClose();
    choice.choose();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (by === undefined || isComposing(event.nativeEvent)) return;
    event.preventDefault();
    event.stopPropagation();
    if (by) setMoves(moves + by);
    else if (active && !event.repeat) choose(active);
  };

  return (
    <Modal opened onClose={onClose} title={title} returnFocus={false} transitionProps={{ duration: 0 }}>
      <TextInput
        data-autofocus
        autoFocus
        role="combobox"
        aria-expanded={matches.length > 0}
        aria-controls={id}
        aria-activedescendant={active && `${id}-active`}
        aria-label={searchLabel}
        placeholder="Type to search"
        value={search}
        onKeyDown={onKeyDown}
        onChange={(event) => {
          setSearch(event.currentTarget.value);
          setMoves(0);
        }}
      />
      <div id={id} role="listbox" aria-label={title} className="choices" hidden={!matches.length}>
        {matches.map((choice) => (
          <button
            key={choice.label}
            type="button"
            role="option"
            tabIndex={-1}
            className="row"
            aria-selected={choice === active}
            {...(choice === active && { id: `${id}-active`, ref: scrollIntoView })}
            onClick={() => choose(choice)}
          >
            {choice.colour && <ColorSwatch color={choice.colour} size={10} />}
            <span className={choice.isDimmed ? "grow dimmed" : "grow"}>{choice.label}</span>
            {choice.key && <kbd>{choice.key}</kbd>}
          </button>
        ))}
      </div>
      {!matches.length && (
        <Text c="dimmed" mt="xs">
          {nothing}
        </Text>
      )}
    </Modal>
  );
}

type CategoryProps = { categories: readonly Category[]; onChoose(id: number): void; onClose(): void };

export function CategoryPicker({ categories, onChoose, onClose }: CategoryProps) {
  return (
    <Picker
      title="Category"
      searchLabel="Search the categories"
      nothing="None. The project's settings can add it."
      onClose={onClose}
      choices={categories.map(({ id, name, colour }, index) => ({
        label: name,
        colour,
        key: index < 9 ? String(index + 1) : undefined,
        choose: () => onChoose(id),
      }))}
    />
  );
}
