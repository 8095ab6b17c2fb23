import { useLocalStorage } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import { ApiError, api, isPassing, queryClient, unwrap } from "../api/client";
import { meQuery } from "../api/queries";
import { type Finding, qualityQuery, type Spot, secondLooksQuery } from "./queries";

/** With a finding it has been given, and waits only for the server. */
export type Answer = { id: string; clicks: Spot[]; comment: string; finding?: Finding };

/** A referee's answer to a second look. This browser keeps it from the first click until the server has it. */
export function useAnswer(projectId: number) {
  const { data: me } = useQuery(meQuery);
  const [kept, keep] = useLocalStorage<Answer | null>({
    key: `rea:second-look:${me?.id}:${projectId}`,
    defaultValue: null,
    getInitialValueInEffect: false,
  });
  const { queryKey } = secondLooksQuery(projectId);
  // The first answer stands, so sending one again is safe.
  const send = useMutation({
    mutationFn: ({ id, ...body }: Required<Answer>) => {
      const params = { path: { project_id: projectId, look_id: id } };
      return unwrap(api.PUT("/api/projects/{project_id}/second-looks/{look_id}", { params, body }));
    },
    retry: (_failures, error) => isPassing(error),
    retryDelay: 1000,
    async onSettled(_reply, error, { id }) {
      if (error instanceof ApiError && error.status === 401) return; // It is sent once they have signed in again.
      await queryClient.cancelQueries({ queryKey });
      queryClient.setQueryData(queryKey, (pairs) => pairs?.filter((pair) => pair.id !== id));
      keep((now) => (now?.id === id ? null : now));
      queryClient.invalidateQueries({ queryKey });
      queryClient.invalidateQueries(qualityQuery(projectId), { cancelRefetch: false });
    },
  });
  const write = (answer: Answer | null) => {
    keep(answer);
    if (answer?.finding) send.mutate({ ...answer, finding: answer.finding });
  };
  const resume = useEffectEvent(() => write(kept));
  useEffect(() => resume(), []);
  return { kept, write, isGiven: !!kept?.finding, isDelayed: send.isPending && send.failureCount > 0 };
}
