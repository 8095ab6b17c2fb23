import "./navigation.css";

import { Button, Menu, UnstyledButton } from "@mantine/core";
import { IconMenu2 } from "@tabler/icons-react";
import { Link, type LinkProps } from "@tanstack/react-router";
import { Fragment, lazy, memo, type ReactNode, Suspense, useState } from "react";
import type { Project } from "../api/types";
import { may, type Role } from "../team/roles";

const SettingsDialog = lazy(async () => ({
  default: (await import("../projects/SettingsDialog")).SettingsDialog,
}));

type Path = Exclude<Extract<LinkProps["to"], `/projects/${string}`>, `${string}$${"image" | "version"}Id`>;
type Place = { label: string; to: Path; least?: Role };

/** In groups: the work, what has come of it, and its set-up. */
const PLACES: Place[][] = [
  [
    { label: "Images", to: "/projects/$projectId" },
    { label: "Review", to: "/projects/$projectId/pairs" },
    { label: "Grid", to: "/projects/$projectId/grid" },
    { label: "Writing", to: "/projects/$projectId/writing", least: "referee" },
    { label: "Second look", to: "/projects/$projectId/second-look", least: "referee" },
  ],
  [
    { label: "Search", to: "/projects/$projectId/search" },
    { label: "Statistics", to: "/projects/$projectId/statistics" },
    { label: "Quality", to: "/projects/$projectId/quality" },
    { label: "Versions", to: "/projects/$projectId/versions" },
  ],
  [
    { label: "Training", to: "/projects/$projectId/training" },
    { label: "Language model", to: "/projects/$projectId/language", least: "owner" },
    { label: "Team", to: "/projects/$projectId/team" },
  ],
];

const placesFor = (project: Project) =>
  PLACES.map((group) => group.filter(({ least }) => may(project, least ?? "viewer")));

const linkTo = (project: Project, { to }: Place) => ({
  to,
  params: { projectId: project.id },
  activeOptions: { exact: to === "/projects/$projectId", includeSearch: false },
});

export function Tabs({ project }: { project: Project }) {
  const [openSettings, settings] = useSettings(project);
  return (
    <nav className="tabs" aria-label="Project">
      {placesFor(project).map((group) => (
        <div key={group[0]?.label}>
          {group.map((place) => (
            <Link key={place.label} {...linkTo(project, place)}>
              {place.label}
            </Link>
          ))}
        </div>
      ))}
      {openSettings && <UnstyledButton onClick={openSettings}>Settings</UnstyledButton>}
      {settings}
    </nav>
  );
}

/** The same places behind one button, where the image needs the room. */
export const FoldedTabs = memo(function FoldedTabs({ project }: { project: Project }) {
  const [openSettings, settings] = useSettings(project);
  return (
    <>
      <Menu position="bottom-start" width={200}>
        <Menu.Target>
          <Button
            variant="subtle"
            color="gray"
            size="compact-sm"
            flex="none"
            leftSection={<IconMenu2 size={16} />}
          >
            Go to
          </Button>
        </Menu.Target>
        <Menu.Dropdown className="folded-tabs">
          {placesFor(project).map((group, place) => (
            <Fragment key={group[0]?.label}>
              {place > 0 && <Menu.Divider />}
              {group.map((place) => (
                <Menu.Item
                  key={place.label}
                  renderRoot={(props) => <Link {...props} {...linkTo(project, place)} />}
                >
                  {place.label}
                </Menu.Item>
              ))}
            </Fragment>
          ))}
          {openSettings && <Menu.Item onClick={openSettings}>Settings</Menu.Item>}
        </Menu.Dropdown>
      </Menu>
      {settings}
    </>
  );
});

function useSettings(project: Project): [open: (() => void) | undefined, dialog: ReactNode] {
  const [isOpen, setOpen] = useState(false);
  return [
    may(project, "owner") ? () => setOpen(true) : undefined,
    <Suspense key="settings">
      {isOpen && <SettingsDialog project={project} onClose={() => setOpen(false)} />}
    </Suspense>,
  ];
}
