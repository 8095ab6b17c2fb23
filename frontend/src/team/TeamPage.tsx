import { Button, Group, NativeSelect, Table, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { absolute, SecretDialog } from "../account/SecretDialog";
import { api, ofProject, unwrap } from "../api/client";
import { meQuery, refreshProject } from "../api/queries";
import type { Project } from "../api/types";
import { useRequest } from "../api/useRequest";
import { Confirm } from "../shell/Confirm";
import { day } from "../shell/dates";
import { Content, Frame, Section } from "../shell/Frame";
import { Pending } from "../shell/states";
import { invitationsQuery, type Member, membersQuery } from "./queries";
import { may, ROLES, type Role, withArticle } from "./roles";

export const TeamPage = () => <Frame detail="Team">{(project) => <Team project={project} />}</Frame>;

function Team({ project }: { project: Project }) {
  const { data: members, error } = useQuery(membersQuery(project.id));
  if (!members) return <Pending error={error} />;
  return (
    <Content
      title="Team"
      about="Viewers look and export. Referees also judge and edit. Owners also add images, train, and manage the project."
    >
      <Section title="Members" about="Admins can do all that an owner can, whether listed here or not.">
        <Table layout="fixed">
          <Table.Tbody>
            {members.map((member) => (
              <MemberRow key={member.user_id} project={project} member={member} />
            ))}
          </Table.Tbody>
        </Table>
      </Section>
      {may(project, "owner") && (
        <>
          <Invitations projectId={project.id} />
          <AddByName projectId={project.id} />
        </>
      )}
    </Content>
  );
}

type RoleProps = { value: Role; onChange: (role: Role) => void; label?: string; "aria-label"?: string };

const RoleSelect = ({ onChange, ...props }: RoleProps) => (
  <NativeSelect
    w={130}
    data={ROLES}
    onChange={(event) => onChange(event.currentTarget.value as Role)}
    {...props}
  />
);

function MemberRow({ project, member }: { project: Project; member: Member }) {
  const isMe = useQuery(meQuery).data?.id === member.user_id;
  const [isRemoving, setRemoving] = useState(false);
  const request = useRequest(project.id);
  const path = "/api/projects/{project_id}/members/{user_id}";
  const params = { path: { project_id: project.id, user_id: member.user_id } };
  const remove = () => unwrap(api.DELETE(path, { params })).then(() => refreshProject(project.id));
  const leave = () =>
    unwrap(api.DELETE("/api/projects/{project_id}/membership", { params: ofProject(project.id) })).then(() =>
      location.assign("/"),
    );
  const verb = isMe ? "Leave" : "Remove";
  return (
    <Table.Tr h={52}>
      <Table.Td style={{ overflowWrap: "anywhere" }}>
        {member.name}
        <Text span inherit c="dimmed">
          {isMe ? " (you)" : !member.is_active && " (deactivated)"}
        </Text>
      </Table.Td>
      <Table.Td w={160}>
        {may(project, "owner") ? (
          <RoleSelect
            aria-label={`Role of ${member.name}`}
            value={member.role}
            onChange={(role) => request(() => unwrap(api.PUT(path, { params, body: { role } })))}
          />
        ) : (
          member.role
        )}
      </Table.Td>
      <Table.Td ta="right" w={110}>
        {(isMe || may(project, "owner")) && (
          <Button size="compact-sm" variant="default" onClick={() => setRemoving(true)}>
            {verb}
          </Button>
        )}
        {isRemoving && (
          <Confirm
            title={`${verb} ${isMe ? project.name : member.name}?`}
            verb={verb}
            act={isMe ? leave : remove}
            onClose={() => setRemoving(false)}
          >
            {isMe
              ? "Your work stays. An owner can add you again."
              : "Their work stays. You can add them again."}
          </Confirm>
        )}
      </Table.Td>
    </Table.Tr>
  );
}

function Invitations({ projectId }: { projectId: number }) {
  const { data: invitations } = useQuery(invitationsQuery(projectId));
  const [role, setRole] = useState<Role>("referee");
  const request = useRequest(projectId);
  const invite = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/api/projects/{project_id}/invitations", { params: ofProject(projectId), body: { role } }),
      ),
    onSuccess: () => refreshProject(projectId),
  });
  const withdraw = (invitation_id: string) => {
    const params = { path: { project_id: projectId, invitation_id } };
    request(() => unwrap(api.DELETE("/api/projects/{project_id}/invitations/{invitation_id}", { params })));
  };
  return (
    <Section title="Invite someone" about="Send them a link. It lets one person in, within seven days.">
      <Group align="end">
        <RoleSelect label="Invite as" value={role} onChange={setRole} />
        <Button loading={invite.isPending} onClick={() => invite.mutate()}>
          Make a link
        </Button>
      </Group>
      <Table>
        <Table.Tbody>
          {invitations?.map(({ id, role, inviter_name, expires_at }) => (
            <Table.Tr key={id}>
              <Table.Td>
                For {withArticle(role)}, from {inviter_name}
              </Table.Td>
              <Table.Td c="dimmed">Unused, until {day(expires_at)}</Table.Td>
              <Table.Td ta="right">
                <Button size="compact-sm" variant="default" onClick={() => withdraw(id)}>
                  Withdraw
                </Button>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {invite.data && (
        <SecretDialog
          title="Invitation link"
          about={`Whoever opens it first joins as ${withArticle(role)}.`}
          secret={absolute(invite.data)}
          onClose={invite.reset}
        />
      )}
    </Section>
  );
}

function AddByName({ projectId }: { projectId: number }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("referee");
  const request = useRequest(projectId);
  const add = async () => {
    const options = { params: ofProject(projectId), body: { name, role } };
    await unwrap(api.POST("/api/projects/{project_id}/members", options));
    setName("");
  };
  return (
    <Section title="Add someone who has an account">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          request(add);
        }}
      >
        <Group align="end">
          <TextInput
            label="Their name"
            required
            withAsterisk={false}
            value={name}
            onChange={(event) => setName(event.currentTarget.value)}
          />
          <RoleSelect label="Add as" value={role} onChange={setRole} />
          <Button type="submit" variant="default">
            Add
          </Button>
        </Group>
      </form>
    </Section>
  );
}
