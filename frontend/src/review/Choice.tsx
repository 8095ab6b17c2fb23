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
    <select
      className="command"
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => {
        currentTarget.blur();
        onChange(currentTarget.value as Value);
      }}
    >
      {Object.entries<string>(options).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}
