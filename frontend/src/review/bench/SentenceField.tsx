import { Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { isComposing } from "../commands/keys";

type Props = {
  /** What it is about. Half a sentence is kept under this name, through a reload or an ended sign-in. */
  subject: string;
  initial?: string;
  placeholder: string;
  help: string;
  onSubmit(text: string): void;
  /** Without it, Escape only leaves the field. */
  onCancel?(): void;
};

const keyOf = (subject: string) => `rea:typing:${subject}`;

export const isHalfTyped = (subject: string) => keyOf(subject) in sessionStorage;

export function SentenceField({ subject, initial = "", placeholder, help, onSubmit, onCancel }: Props) {
  const [text, setText] = useState(sessionStorage.getItem(keyOf(subject)) ?? initial);
  const line = text.trim().replace(/\s+/g, " ");
  const end = (then: () => void) => {
    sessionStorage.removeItem(keyOf(subject));
    then();
  };
  return (
    <div>
      <TextInput
        size="md"
        autoFocus
        autoComplete="off"
        spellCheck
        maxLength={1000}
        classNames={{ input: "sentence-field" }}
        aria-label="Sentence"
        placeholder={placeholder}
        value={text}
        onChange={({ currentTarget: { value } }) => {
          setText(value);
          sessionStorage.setItem(keyOf(subject), value);
        }}
        onKeyDown={(event) => {
          if (isComposing(event.nativeEvent) || !["Enter", "Escape"].includes(event.key)) return;
          event.stopPropagation();
          if (event.key === "Escape") onCancel ? end(onCancel) : event.currentTarget.blur();
          else if (line && !event.repeat) end(() => onSubmit(line));
        }}
      />
      <Text size="sm" c="dimmed" ta="center" mt={2}>
        {help}
      </Text>
    </div>
  );
}
