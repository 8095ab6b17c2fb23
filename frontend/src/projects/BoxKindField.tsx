import { Input, SegmentedControl } from "@mantine/core";
import type { BoxKind } from "../api/types";

export function BoxKindField({ value, onChange }: { value: BoxKind; onChange: (kind: BoxKind) => void }) {
  return (
    <Input.Wrapper
      label="Boxes"
      description="Oriented boxes turn with the object, which suits top-down views."
    >
      <SegmentedControl
        mt={6}
        value={value}
        onChange={onChange}
        data={[
          { value: "upright", label: "Upright" },
          { value: "oriented", label: "Oriented" },
        ]}
      />
    </Input.Wrapper>
  );
}
