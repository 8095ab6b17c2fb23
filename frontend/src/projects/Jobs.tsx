import { Button, CloseButton, Group, Paper, Progress, ScrollArea, Stack, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { isActive, jobsQuery, refreshJobs, refreshProject } from "../api/queries";
import type { Job, Project } from "../api/types";
import { may } from "../team/roles";
import { clock, figure } from "../words";
import { JOB_TITLES } from "./jobTitles";
import { discardUpload, dismissUpload, useUploads } from "./uploads";

const isExport = (job: Job) => job.kind === "export" || job.kind === "publish";

/** What is under way in a project, and what has ended in a way that its owner should see. */
export function Jobs({ project }: { project: Project }) {
  const { data: jobs = [] } = useQuery(jobsQuery(project.id));
  const uploads = useUploads((state) => state.uploads).filter((upload) => upload.projectId === project.id);
  const [dismissed, setDismissed] = useLocalStorage<number[]>({
    key: `rea:dismissed:${project.id}:${project.created_at}`,
    defaultValue: [],
    getInitialValueInEffect: false,
  });

  const progress = jobs.map((job) => `${job.id}:${job.status}:${job.done}`).join();
  useEffect(() => {
    if (progress) refreshProject(project.id);
  }, [progress, project.id]);

  const isWorthShowing = (job: Job) => {
    const isLatest = job === jobs.find((other) => other.kind === job.kind);
    if (job.kind !== "import" && !isExport(job))
      return isLatest && (job.status !== "done" || job.problems.length > 0);
    return isLatest || job.status !== "done" || job.problems.length > 0;
  };
  return (
    <>
      {uploads.map((upload) => (
        <Task
          key={upload.id}
          title="Upload"
          message={
            {
              sending: `${upload.sentFiles} of ${upload.files} files`,
              waiting: "Sent. Its preview waits on the project's page of images.",
              ended: "Some files were not sent.",
            }[upload.stage]
          }
          share={upload.stage === "sending" ? upload.sentBytes / (upload.bytes || 1) : undefined}
          problems={upload.problems}
        >
          <Button
            size="compact-sm"
            variant="default"
            onClick={() => (upload.stage === "waiting" ? discardUpload(upload) : dismissUpload(upload.id))}
          >
            {upload.stage === "ended" ? "Dismiss" : "Cancel"}
          </Button>
        </Task>
      ))}
      {jobs
        .filter((job) => isWorthShowing(job) && !dismissed.includes(job.id))
        .map((job) => (
          <JobTask
            key={job.id}
            job={job}
            isOwner={may(project, "owner")}
            onDismiss={() => setDismissed([...dismissed.slice(-100), job.id])}
          />
        ))}
    </>
  );
}

function JobTask({ job, isOwner, onDismiss }: { job: Job; isOwner: boolean; onDismiss: () => void }) {
  const act = useMutation({
    mutationFn: (action: "cancel" | "retry" | "resume") =>
      action === "resume"
        ? unwrap(api.POST("/api/projects/{project_id}/enrich", { params: ofProject(job.project_id) }))
        : unwrap(api.POST(`/api/jobs/{job_id}/${action}`, { params: { path: { job_id: job.id } } })),
    onSuccess: () => refreshJobs(job.project_id),
  });
  const count = job.total
    ? [job.done, job.total].map(job.kind === "train" ? clock : figure).join(" of ")
    : "";
  const step = job.status === "queued" ? "Waiting for a worker" : job.message;
  const isPaused = job.status === "paused";
  const action = isActive(job) ? "cancel" : isPaused ? "resume" : job.status !== "done" && "retry";
  return (
    <Task
      title={`${JOB_TITLES[job.kind]}${job.status === "failed" || isPaused ? ` ${job.status}` : ""}`}
      message={isActive(job) ? [count, step].filter(Boolean).join(" · ") : job.message}
      share={isActive(job) ? job.done / (job.total || 1) : undefined}
      problems={job.problems}
      hasFailed={job.status === "failed"}
    >
      {isExport(job) && job.status === "done" && (
        <Button
          component="a"
          download
          href={`/api/projects/${job.project_id}/exports/${job.id}`}
          size="compact-sm"
          flex="none"
        >
          Download
        </Button>
      )}
      {action && isOwner && (
        <Button
          size="compact-sm"
          variant="default"
          tt="capitalize"
          flex="none"
          onClick={() => act.mutate(action)}
        >
          {action}
        </Button>
      )}
      {!isActive(job) && !isPaused && <CloseButton aria-label="Dismiss" onClick={onDismiss} />}
    </Task>
  );
}

type TaskProps = {
  title: string;
  message: string;
  share?: number;
  problems: string[];
  hasFailed?: boolean;
  children: ReactNode;
};

function Task({ title, message, share, problems, hasFailed, children }: TaskProps) {
  return (
    <Paper withBorder px="md" py="xs" ta="left" w="100%">
      <Stack gap={6}>
        <Group wrap="nowrap">
          <Text fw={600} size="sm" c={hasFailed ? "red.4" : undefined} flex="none">
            {title}
          </Text>
          <Text size="sm" c="dimmed" flex={1} style={{ overflowWrap: "anywhere" }}>
            {message}
          </Text>
          {children}
        </Group>
        {share !== undefined && (
          <Progress value={Math.max(2, 100 * share)} size="sm" animated aria-label={title} />
        )}
        {problems.length > 0 && (
          <ScrollArea.Autosize mah={120} type="auto">
            {problems.map((problem) => (
              <Text key={problem} size="sm" c="orange.3">
                {problem}
              </Text>
            ))}
          </ScrollArea.Autosize>
        )}
      </Stack>
    </Paper>
  );
}
