import { TextInput, type TextInputProps } from "@mantine/core";

/** Sends a request that changes the project. */
export type Save = (request: () => Promise<unknown>, options?: { onSuccess?: () => void }) => void;

type Props = Omit<TextInputProps, "value"> & { value: string; onSave: (value: string) => void };

/** Saves on Enter, or when the focus leaves it. */
export function SavedInput({ value, onSave, ...props }: Props) {
  return (
    <TextInput
      {...props}
      key={value}
      defaultValue={value}
      onBlur={({ currentTarget }) => currentTarget.value !== value && onSave(currentTarget.value)}
      onKeyDown={(event) =>
        event.key === "Enter" && !event.nativeEvent.isComposing && event.currentTarget.blur()
      }
    />
  );
}
