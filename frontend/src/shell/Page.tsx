import { Button, Group, Menu, Text } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconChevronDown } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { memo, type ReactNode } from "react";
import { api, unwrap } from "../api/client";
import { meQuery } from "../api/queries";
import type { Project } from "../api/types";
import { MenuLink } from "./links";
import { FoldedTabs, Tabs } from "./Navigation";
import { SaveState } from "./SaveState";

type Props = { project?: Project; detail?: string; tools?: ReactNode; children: ReactNode };

export function Page({ project, detail, tools, children }: Props) {
  useDocumentTitle([detail, project?.name, "REA-Engine"].filter(Boolean).join(" · "));
  return (
    <div className="page">
      <Group component="header" className="header" px="md" gap="sm" wrap="nowrap">
        <Group renderRoot={(props) => <Link to="/" {...props} />} gap={8} wrap="nowrap" flex="none">
          <img src="/logo.svg" alt="" width={26} />
          <Text fw={600}>REA-Engine</Text>
        </Group>
        {project && (
          <>
            <Text c="dimmed">/</Text>
            <Text truncate>
              <Link to="/projects/$projectId" params={{ projectId: project.id }}>
                {project.name}
              </Link>
            </Text>
          </>
        )}
        {project && tools && <FoldedTabs project={project} />}
        <Text c="dimmed" size="sm" truncate flex={1}>
          {tools && detail}
        </Text>
        <SaveState />
        {tools}
        <AccountMenu />
      </Group>
      {project && !tools && <Tabs project={project} />}
      <main>{children}</main>
    </div>
  );
}

/** Memoised, like the folded tabs: the workbench draws the page again at every key press. */
const AccountMenu = memo(function AccountMenu() {
  const { data: me } = useQuery(meQuery);
  const signOut = useMutation({
    mutationFn: () => unwrap(api.POST("/api/sign-out")),
    onSuccess: () => location.assign("/"),
  });
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          variant="subtle"
          color="gray"
          size="compact-sm"
          flex="none"
          maw={180}
          rightSection={<IconChevronDown size={14} />}
        >
          {me?.name}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <MenuLink to="/account">Password and tokens</MenuLink>
        {me?.is_admin && <MenuLink to="/users">Users</MenuLink>}
        {me?.is_admin && <MenuLink to="/status">Status</MenuLink>}
        <Menu.Item onClick={() => signOut.mutate()}>Sign out</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
});
