import { Button } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { useState } from "react";
import { api, unwrap } from "../api/client";
import { meQuery } from "../api/queries";
import { Pending } from "../shell/states";
import { withArticle } from "../team/roles";
import { AccountForm, Doorway, SignInForm } from "./AccountForm";

const open = ({ project_id }: { project_id: number }) => location.replace(`/projects/${project_id}`);

export function InvitationPage() {
  const token = useLocation({ select: (location) => location.hash });
  const { data: me } = useQuery(meQuery);
  const { data: invitation, error } = useQuery({
    queryKey: ["invitation", token],
    queryFn: () => unwrap(api.POST("/api/invitation/preview", { body: { token } })),
  });
  const [hasAccount, setHasAccount] = useState(false);
  const accept = useMutation({
    mutationFn: () => unwrap(api.POST("/api/invitation/accept", { body: { token } })),
    onSuccess: open,
  });
  if (!invitation || me === undefined) return <Pending error={error} />;

  const { inviter_name, project_name, role } = invitation;
  return (
    <Doorway
      title={`Join ${project_name}`}
      intro={`${inviter_name} has invited you as ${withArticle(role)}.`}
    >
      {me ? (
        <Button loading={accept.isPending} onClick={() => accept.mutate()}>
          Join as {me.name}
        </Button>
      ) : (
        <>
          {hasAccount ? (
            <SignInForm />
          ) : (
            <AccountForm
              verb="Create my account"
              isNew
              submit={(account) =>
                unwrap(api.POST("/api/invitation/sign-up", { body: { ...account, token } })).then(open)
              }
            />
          )}
          <Button variant="subtle" color="gray" onClick={() => setHasAccount(!hasAccount)}>
            {hasAccount ? "I am new here" : "I already have an account"}
          </Button>
        </>
      )}
    </Doorway>
  );
}
