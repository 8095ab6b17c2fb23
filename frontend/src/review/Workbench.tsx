import { Group, SegmentedControl, Stack } from "@mantine/core";
import type { CSSProperties, ReactNode } from "react";
import { Page } from "../shell/Page";
import { CanvasPane } from "./CanvasPane";
import { CategoryPicker } from "./CategoryPicker";
import { CommandButton } from "./commands/CommandButton";
import { HelpSheet } from "./commands/HelpSheet";
import { useKeys } from "./commands/useKeys";
import { SentenceBar } from "./SentenceBar";
import type { Bench } from "./useBench";

type Props = { bench: Bench; sideWidth: string; buttons: ReactNode; children: ReactNode };

/** The frame of both views: the image, the sentence and buttons below it, and `children` at the side. */
export function Workbench({ bench, sideWidth, buttons, children }: Props) {
  useKeys(bench);
  const close = () => bench.open(undefined);
  const tools = (
    <>
      <CommandButton bench={bench} name="undo" />
      <CommandButton bench={bench} name="help" />
      <SegmentedControl
        size="xs"
        value={bench.view}
        onChange={bench.switchView}
        data={[
          { value: "pairs", label: "Pairs" },
          { value: "image", label: "Image" },
        ]}
      />
    </>
  );
  return (
    <Page project={bench.project} detail={bench.sheet.image.name} tools={tools}>
      <div className="workbench" style={{ "--side-width": sideWidth } as CSSProperties}>
        <CanvasPane bench={bench} />
        <Stack component="footer" p="sm" gap="xs">
          <SentenceBar bench={bench} />
          <Group justify="center" gap={6}>
            {buttons}
          </Group>
        </Stack>
        <aside>{children}</aside>
      </div>
      {bench.dialog === "help" && <HelpSheet onClose={close} />}
      {bench.dialog === "category" && (
        <CategoryPicker
          categories={bench.project.categories}
          onChoose={bench.chooseCategory}
          onClose={close}
        />
      )}
    </Page>
  );
}
