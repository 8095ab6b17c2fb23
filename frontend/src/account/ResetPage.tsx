import { useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { api, unwrap } from "../api/client";
import { Pending } from "../shell/states";
import { AccountForm, Doorway } from "./AccountForm";

export function ResetPage() {
  const token = useLocation({ select: (location) => location.hash });
  const { data: user, error } = useQuery({
    queryKey: ["password-reset", token],
    queryFn: () => unwrap(api.POST("/api/password-reset/preview", { body: { token } })),
  });
  if (!user) return <Pending error={error} />;
  return (
    <Doorway title="Choose a new password" intro="This signs you out elsewhere, and revokes your tokens.">
      <AccountForm
        verb="Set the password"
        name={user.name}
        isNew
        submit={async ({ password }) => {
          await unwrap(api.POST("/api/password-reset", { body: { token, password } }));
          location.replace("/");
        }}
      />
    </Doorway>
  );
}
