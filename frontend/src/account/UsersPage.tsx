import { Button, Checkbox, Group, Table } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, queryClient, unwrap } from "../api/client";
import type { User } from "../api/types";
import { Confirm } from "../shell/Confirm";
import { Content } from "../shell/Frame";
import { Page } from "../shell/Page";
import { Pending } from "../shell/states";
import { usersQuery } from "./queries";
import { absolute, SecretDialog } from "./SecretDialog";

export function UsersPage() {
  const { data: users, error } = useQuery(usersQuery);
  return (
    <Page detail="Users">
      {users ? (
        <Content
          title="Users"
          about="People get an account through an invitation from a project's Team page. Admins own every project."
          tools={
            <Button component="a" href="/api/backup" download variant="default">
              Download a backup
            </Button>
          }
        >
          <Table verticalSpacing="sm">
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Name</Table.Th>
                <Table.Th>Admin</Table.Th>
                <Table.Th ta="right">Account</Table.Th>
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {users.map((user) => (
                <UserRow key={user.id} user={user} />
              ))}
            </Table.Tbody>
          </Table>
        </Content>
      ) : (
        <Pending error={error} />
      )}
    </Page>
  );
}

function UserRow({ user }: { user: User }) {
  const params = { path: { user_id: user.id } };
  const [isDeactivating, setDeactivating] = useState(false);
  const change = (body: Partial<Pick<User, "is_admin" | "is_active">>) =>
    unwrap(api.PATCH("/api/users/{user_id}", { params, body })).then(() => queryClient.invalidateQueries());
  const update = useMutation({ mutationFn: change });
  const link = useMutation({
    mutationFn: () => unwrap(api.POST("/api/users/{user_id}/reset-link", { params })),
  });
  const small = { size: "compact-sm", variant: "default" };
  return (
    <Table.Tr>
      <Table.Td c={user.is_active ? undefined : "dimmed"}>
        {user.name}
        {!user.is_active && " (deactivated)"}
      </Table.Td>
      <Table.Td>
        <Checkbox
          aria-label={`${user.name} is an admin`}
          checked={user.is_admin}
          onChange={() => update.mutate({ is_admin: !user.is_admin })}
        />
      </Table.Td>
      <Table.Td>
        <Group gap="xs" justify="end">
          {user.is_active ? (
            <>
              <Button {...small} onClick={() => link.mutate()}>
                Reset the password
              </Button>
              <Button {...small} onClick={() => setDeactivating(true)}>
                Deactivate
              </Button>
            </>
          ) : (
            <Button {...small} onClick={() => update.mutate({ is_active: true })}>
              Activate
            </Button>
          )}
        </Group>
        {link.data && (
          <SecretDialog
            title={`A link for ${user.name}`}
            about="With it they choose a new password. It works once, within two days."
            secret={absolute(link.data)}
            onClose={link.reset}
          />
        )}
        {isDeactivating && (
          <Confirm
            title={`Deactivate ${user.name}?`}
            verb="Deactivate"
            act={() => change({ is_active: false })}
            onClose={() => setDeactivating(false)}
          >
            They are signed out, and their tokens are revoked. Their work stays, and you can activate the
            account again.
          </Confirm>
        )}
      </Table.Td>
    </Table.Tr>
  );
}
