import { Button, CloseButton, Group, Paper, Slider, Stack, Text } from "@mantine/core";
import { create } from "zustand";

/** How the image is shown, in every view. It never changes what is stored or exported. */
export const useTone = create(() => ({ brightness: 1, contrast: 1 }));

/** As CSS has it. */
export const filterOf = ({ brightness, contrast }: ReturnType<typeof useTone.getState>) =>
  brightness === 1 && contrast === 1 ? "" : `brightness(${brightness}) contrast(${contrast})`;

const SLIDERS = { brightness: "Brightness", contrast: "Contrast" } as const;

const focusThumb = (element: HTMLElement | null) =>
  element?.querySelector<HTMLElement>("[role=slider]")?.focus();

export function TonePanel({ onClose }: { onClose: () => void }) {
  const tone = useTone();
  return (
    <Paper pos="absolute" bottom={12} left={12} w={250} p="sm" withBorder ref={focusThumb}>
      <Stack gap={6}>
        {(["brightness", "contrast"] as const).map((name) => (
          <div key={name}>
            <Text size="xs">
              {SLIDERS[name]} {Math.round(100 * tone[name])}%
            </Text>
            <Slider
              thumbLabel={SLIDERS[name]}
              label={null}
              min={0.4}
              max={4}
              step={0.1}
              value={tone[name]}
              onChange={(value) => useTone.setState({ [name]: value })}
            />
          </div>
        ))}
        <Group justify="space-between">
          <Button
            size="compact-xs"
            variant="default"
            onClick={() => useTone.setState(useTone.getInitialState())}
          >
            Reset
          </Button>
          <CloseButton size="sm" onClick={onClose} />
        </Group>
      </Stack>
    </Paper>
  );
}
