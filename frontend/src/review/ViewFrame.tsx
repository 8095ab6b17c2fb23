import "./review.css";

import { Drawer, Group, Text } from "@mantine/core";
import {
  IconArrowBackUp,
  IconArrowForwardUp,
  IconBook,
  IconCommand,
  IconKeyboard,
} from "@tabler/icons-react";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { Project } from "../api/types";
import { Page } from "../shell/Page";
import { may } from "../team/roles";
import { CommandButton } from "./commands/CommandButton";
import { CommandScope } from "./commands/CommandScope";
import { type Actions, commands } from "./commands/commands";
import { keyName } from "./commands/keys";

export type View = "pairs" | "image" | "grid" | "writing";

/** What is in view, so that another view can open at the same place. */
export type Whereabouts = { imageId: number; expressionId?: string; regionId?: string };

type Props = {
  view: View;
  project: Project;
  detail?: string;
  at?: Whereabouts;
  actions: Actions;
  children: ReactNode;
};

const VIEWS = { pairs: "Pairs", image: "Image", grid: "Grid", writing: "Writing" };

export const isViewer = (project: Project) => !may(project, "referee");

/** What every view has, whatever its state: the commands, the guidelines, and the way to the other views. */
export function ViewFrame({ view, project, detail, at, actions, children }: Props) {
  const navigate = useNavigate();
  const [isGuided, setGuided] = useState(false);
  const params = { projectId: project.id };
  const open: Record<View, (() => void) | undefined> = {
    pairs: () =>
      navigate({
        to: "/projects/$projectId/pairs",
        params,
        search: { image: at?.imageId, pair: at?.expressionId },
      }),
    image:
      at &&
      (() =>
        navigate({
          to: "/projects/$projectId/images/$imageId",
          params: { ...params, imageId: at.imageId },
          search: { pair: at.expressionId, region: at.regionId },
        })),
    grid: () => navigate({ to: "/projects/$projectId/grid", params }),
    writing: isViewer(project) ? undefined : () => navigate({ to: "/projects/$projectId/writing", params }),
  };
  const go = (to: View) => (to !== view && open[to] ? { run: open[to] } : undefined);
  const all: Actions = {
    view: go(view === "image" ? "pairs" : "image"),
    grid: go("grid"),
    writing: go("writing"),
    guidelines: { run: () => setGuided(true) },
    ...actions,
  };
  const tools = (
    <Group gap={2} wrap="nowrap" flex="none">
      {isViewer(project) && (
        <Text size="sm" c="dimmed" mr="xs">
          Read only
        </Text>
      )}
      <CommandButton name="undo" icon={IconArrowBackUp} />
      <CommandButton name="redo" icon={IconArrowForwardUp} />
      <CommandButton name="guidelines" icon={IconBook} />
      <CommandButton name="palette" icon={IconCommand} />
      <CommandButton name="help" icon={IconKeyboard} />
      <nav className="views" aria-label="Views">
        {(Object.keys(VIEWS) as View[]).map((to) => (
          <button
            key={to}
            type="button"
            aria-current={to === view}
            disabled={!open[to]}
            onClick={go(to)?.run}
          >
            {VIEWS[to]}
          </button>
        ))}
      </nav>
    </Group>
  );
  return (
    <CommandScope actions={all} isReadOnly={isViewer(project)}>
      <Page project={project} detail={detail} tools={tools}>
        {children}
      </Page>
      {isGuided && <Guidelines text={project.guidelines} onClose={() => setGuided(false)} />}
    </CommandScope>
  );
}

/** The key that opened them closes them. */
function Guidelines({ text, onClose }: { text: string; onClose: () => void }) {
  return (
    <Drawer
      opened
      onClose={onClose}
      title="Guidelines"
      position="right"
      overlayProps={{ backgroundOpacity: 0.1 }}
      onKeyDown={(event) => {
        if (event.repeat || !commands.guidelines.keys.includes(keyName(event))) return;
        event.stopPropagation();
        onClose();
      }}
    >
      <Text data-autofocus tabIndex={-1} c={text ? undefined : "dimmed"} className="guidelines">
        {text || "This project has no guidelines yet. An owner can write them in its settings."}
      </Text>
    </Drawer>
  );
}
