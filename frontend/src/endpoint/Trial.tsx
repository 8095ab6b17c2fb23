import { Alert, Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "../api/client";
import { imagesQuery, isActive } from "../api/queries";
import type { Image, Prompts, TrialResult } from "../api/types";
import { corners } from "../review/canvas/boxes";
import { LEVELS } from "../review/SceneTexts";

/** Tries the prompts, saved or not, on one image. */
export function Trial({ projectId, prompts }: { projectId: number; prompts: Prompts }) {
  const { data: { images = [] } = {} } = useQuery(imagesQuery(projectId, "all", 1));
  const [chosenId, setChosenId] = useState<number>();
  const chosen = images.find(({ id }) => id === chosenId) ?? images[0];
  const start = useMutation({
    mutationFn: (image: Image) =>
      unwrap(
        api.POST("/api/images/{image_id}/trials", {
          params: { path: { image_id: image.id } },
          body: { prompts },
        }),
      ),
  });
  const job_id = start.data?.id ?? 0;
  const { data: trial } = useQuery({
    queryKey: ["trial", job_id],
    queryFn: () => unwrap(api.GET("/api/trials/{job_id}", { params: { path: { job_id } } })),
    enabled: job_id > 0,
    refetchInterval: ({ state }) => (!state.data || isActive(state.data)) && 500,
  });
  if (!chosen) return null;
  return (
    <>
      <Group align="end">
        <NativeSelect
          flex={1}
          label="Try them on one image. It costs tokens, and changes nothing"
          data={images.map(({ id, name }) => ({ value: String(id), label: name }))}
          value={chosen.id}
          onChange={(event) => setChosenId(Number(event.currentTarget.value))}
        />
        <Button
          variant="default"
          loading={job_id > 0 && (!trial || isActive(trial))}
          onClick={() => start.mutate(chosen)}
        >
          Try
        </Button>
      </Group>
      {(trial?.status === "failed" ? [trial.message] : trial?.problems)?.map((problem) => (
        <Alert key={problem} color="red">
          {problem}
        </Alert>
      ))}
      {trial?.result && start.variables && <Result image={start.variables} result={trial.result} />}
    </>
  );
}

function Result({ image, result: { texts, entities, sentences } }: { image: Image; result: TrialResult }) {
  const { width, height } = image;
  return (
    <Stack gap="xs" data-testid="trial">
      <svg viewBox={`0 0 ${width} ${height}`} style={{ maxHeight: 420 }}>
        <title>{image.name}</title>
        <image href={image.thumbnail_url} width={width} height={height} preserveAspectRatio="none" />
        {sentences.map(({ box }, place) => (
          <g key={`${box.cx},${box.cy}`} fill="#ffd43b" fontSize={width / 45} textAnchor="middle">
            <polygon
              points={corners(box).join(" ")}
              fill="none"
              stroke="#ffd43b"
              vectorEffect="non-scaling-stroke"
            />
            <text
              x={box.cx}
              y={box.cy - box.h / 2 - width / 200}
              stroke="#000"
              strokeWidth={width / 300}
              paintOrder="stroke"
            >
              {place + 1}
            </text>
          </g>
        ))}
      </svg>
      {Object.entries(LEVELS).map(([level, title]) => (
        <Text key={level} size="sm">
          <b>{title}.</b> {texts[level]}
        </Text>
      ))}
      <Text size="sm">
        <b>Entities.</b> {entities.join(", ") || "None."}
      </Text>
      {sentences.map(({ text, box, facts, objection }, place) => (
        <div key={`${box.cx},${box.cy}`}>
          <Text td={objection ? "line-through" : undefined}>
            {place + 1}. {text}
          </Text>
          <Text size="xs" c={objection ? "orange.4" : "dimmed"}>
            {objection ?? "It passes the blind check."} {facts && `Composed: ${facts}.`}
          </Text>
        </div>
      ))}
    </Stack>
  );
}
