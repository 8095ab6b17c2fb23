import { useQuery } from "@tanstack/react-query";
import { Outlet } from "@tanstack/react-router";
import { useEffect, useRef } from "react";
import { meQuery, setUpQuery } from "../api/queries";
import { openOutbox } from "../review/edits/outbox";
import { RefusalDialog } from "../review/RefusalDialog";
import { Pending } from "../shell/states";
import { Doorway, SignInForm } from "./AccountForm";

/** Shows the page to a user, and the sign-in form, at the same address, to anyone else. */
export function Gate() {
  const { data: me, error } = useQuery(meQuery);
  const { data: setUp } = useQuery({ ...setUpQuery, enabled: me === null });
  useEffect(() => (me ? openOutbox(me.id) : undefined), [me]);

  // What was loaded for one user must not be shown to the next who signs in on this page.
  const firstId = useRef<string>(undefined);
  useEffect(() => {
    firstId.current ??= me?.id;
    if (me && me.id !== firstId.current) location.reload();
  }, [me]);

  if (me) {
    return (
      <>
        <Outlet />
        <RefusalDialog />
      </>
    );
  }
  if (me === undefined) return <Pending error={error} />;
  return (
    <Doorway
      title="Sign in to REA-Engine"
      intro={
        setUp?.needed
          ? "There is no admin yet. To make one, open the set-up link that the server printed as it started."
          : undefined
      }
    >
      <SignInForm />
    </Doorway>
  );
}
