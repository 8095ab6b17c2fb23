import {
  IconBrightness,
  IconClick,
  IconEyeOff,
  IconFlag,
  IconFocusCentered,
  IconLasso,
  IconMask,
  IconSquareOff,
  IconSquarePlus,
  IconZoomIn,
  IconZoomOut,
} from "@tabler/icons-react";
import { memo, type ReactNode } from "react";
import { CommandButton } from "../commands/CommandButton";
import type { Actions, CommandName } from "../commands/commands";
import { CategoryPicker } from "../Picker";
import { ViewFrame } from "../ViewFrame";
import { actionsOf } from "./actions/actions";
import { CanvasPane } from "./CanvasPane";
import { LandmarkPicker } from "./LandmarkPicker";
import { SentenceBar } from "./SentenceBar";
import type { Bench } from "./useBench";
import { useColleague } from "./useColleague";

type Props = {
  bench: Bench;
  /** The view's own, beside the bench's. */
  actions: Actions;
  /** Below the sentence, or a part to put there whole. */
  buttons: ReactNode;
  /** Where there is no sentence in view. */
  prompt?: ReactNode;
  overImage?: ReactNode;
  children: ReactNode;
};

export const buttonsFor = (...names: CommandName[]) =>
  names.map((name) => <CommandButton key={name} name={name} isMain={name === "accept"} />);

/** The frame of a view of one image: tools, the image, the sentence and buttons below it, `children` at the side. */
export function Workbench({ bench, actions, buttons, prompt, overImage, children }: Props) {
  const { view, project, sheet, expression, selection, offer } = bench;
  const colleague = useColleague(sheet.image.id, bench.isReadOnly);
  const at = {
    imageId: sheet.image.id,
    expressionId: expression?.id,
    regionId: expression ? undefined : selection[0]?.id,
  };
  return (
    <ViewFrame
      view={view}
      project={project}
      detail={sheet.image.name}
      at={at}
      actions={actionsOf(bench, actions)}
    >
      <div className="workbench" data-view={view}>
        <Tools />
        <CanvasPane bench={bench}>
          {colleague && <p className="hint colleague">{colleague} is on this image too</p>}
          {overImage}
        </CanvasPane>
        <footer>
          <SentenceBar bench={bench}>{prompt}</SentenceBar>
          <div className="buttons">
            {offer.state ? buttonsFor("accept", "addText", "next", "previous", "cancel") : buttons}
          </div>
        </footer>
        <aside aria-label="About this image">{children}</aside>
      </div>
      {bench.dialog === "category" && (
        <CategoryPicker
          categories={project.categories}
          onChoose={bench.chooseCategory}
          onClose={() => bench.open(undefined)}
        />
      )}
      {bench.dialog === "landmark" && <LandmarkPicker bench={bench} />}
    </ViewFrame>
  );
}

const Tools = memo(() => (
  <div className="tools" role="toolbar" aria-label="Tools" aria-orientation="vertical">
    <CommandButton name="draw" icon={IconSquarePlus} />
    <CommandButton name="point" icon={IconClick} />
    <CommandButton name="lasso" icon={IconLasso} />
    <CommandButton name="landmark" icon={IconFlag} />
    <CommandButton name="ignore" icon={IconSquareOff} />
    <CommandButton name="redact" icon={IconMask} />
    <span className="grow" />
    <CommandButton name="zoomIn" icon={IconZoomIn} />
    <CommandButton name="zoomOut" icon={IconZoomOut} />
    <CommandButton name="fit" icon={IconFocusCentered} />
    <CommandButton name="hide" icon={IconEyeOff} />
    <CommandButton name="tone" icon={IconBrightness} />
  </div>
));
