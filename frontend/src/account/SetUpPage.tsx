import { useQuery } from "@tanstack/react-query";
import { Navigate, useLocation } from "@tanstack/react-router";
import { api, queryClient, unwrap } from "../api/client";
import { meQuery, setUpQuery } from "../api/queries";
import { Pending } from "../shell/states";
import { AccountForm, Doorway } from "./AccountForm";

export function SetUpPage() {
  const token = useLocation({ select: (location) => location.hash });
  const { data: setUp, error } = useQuery(setUpQuery);
  if (!setUp) return <Pending error={error} />;
  if (!setUp.needed || !token) return <Navigate to="/" replace />;
  return (
    <Doorway title="Welcome to REA-Engine" intro="Choose a name and a password for the first admin.">
      <AccountForm
        verb="Create the admin"
        isNew
        submit={async (account) => {
          const user = await unwrap(api.POST("/api/setup", { body: { ...account, token } }));
          queryClient.setQueryData(meQuery.queryKey, user);
          queryClient.setQueryData(setUpQuery.queryKey, { needed: false });
        }}
      />
    </Doorway>
  );
}
