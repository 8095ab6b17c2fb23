import { useMutation } from "@tanstack/react-query";
import { refreshJobs, refreshProject } from "./queries";

/** Sends a request that changes a project, and then refreshes the project and its jobs. */
export const useRequest = (projectId: number) =>
  useMutation({
    mutationFn: (send: () => Promise<unknown>) => send(),
    onSettled: () => Promise.all([refreshProject(projectId), refreshJobs(projectId)]),
  }).mutate;
