import { NativeSelect } from "@mantine/core";

type Props<Value extends string> = {
  label: string;
  /** Each value with its words. */
  options: Record<Value, string>;
  value: Value;
  onChange(value: Value): void;
};

/** A list that lets go of the focus once it has been used, and so leaves the next keys to the commands. */
export function Choice<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <NativeSelect
      size="xs"
      aria-label={label}
      data={Object.entries<string>(options).map(([value, label]) => ({ value, label }))}
      value={value}
      onChange={({ currentTarget }) => {
        currentTarget.blur();
        onChange(currentTarget.value as Value);
      }}
    />
  );
}
