import { Anchor, Badge, Button, Group, Table } from "@mantine/core";
import { api, ofProject, unwrap } from "../api/client";
import type { Project, Round } from "../api/types";
import { useRequest } from "../api/useRequest";
import { dayAndTime } from "../shell/dates";
import { may } from "../team/roles";
import { MODEL_NAMES } from "./Models";

type Props = {
  project: Project;
  rounds: Round[];
  shown: Round;
  isTraining: boolean;
  onShow(id: number): void;
};

const SMALL = { size: "compact-xs", variant: "default" };

function described({ model, variant: { preset, without } }: Round) {
  const details = [preset, ...(without ?? []).map((part) => `no ${part}`)].filter(Boolean);
  return [MODEL_NAMES[model], ...details].join(", ");
}

function unfinished(round: Round, isTraining: boolean) {
  if (!isTraining) return "Stopped before its end.";
  return round.train_images ? "Under way." : "Waiting.";
}

export function Rounds({ project, rounds, shown, isTraining, onShow }: Props) {
  const request = useRequest(project.id);
  const choose = (round_id: number | null, { model }: Round) =>
    request(() =>
      unwrap(
        api.PUT("/api/projects/{project_id}/model", {
          params: ofProject(project.id),
          body: { round_id, model },
        }),
      ),
    );
  return (
    <Table.ScrollContainer minWidth={800} maxHeight={280}>
      <Table stickyHeader>
        <Table.Thead>
          <Table.Tr>
            {["Round", "Model", "Started", "Images", "Precision", "Recall", "Outcome", ""].map((title) => (
              <Table.Th key={title}>{title}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rounds.map((round) => (
            <Table.Tr key={round.id} bg={round === shown ? "dark.6" : undefined}>
              <Table.Td>
                <Group gap="xs" wrap="nowrap">
                  <Anchor
                    component="button"
                    size="sm"
                    aria-pressed={round === shown}
                    onClick={() => onShow(round.id)}
                  >
                    Round&nbsp;{round.number}
                  </Anchor>
                  {round.is_in_use && (
                    <Badge color="green" variant="light" tt="none" flex="none">
                      In use
                    </Badge>
                  )}
                </Group>
              </Table.Td>
              <Table.Td>{described(round)}</Table.Td>
              <Table.Td>{dayAndTime(round.created_at)}</Table.Td>
              <Table.Td>{round.train_images || ""}</Table.Td>
              <Table.Td>{round.scores?.precision.toFixed(2)}</Table.Td>
              <Table.Td>{round.scores?.recall.toFixed(2)}</Table.Td>
              <Table.Td>{round.verdict || unfinished(round, isTraining)}</Table.Td>
              <Table.Td>
                {round.ended_at && may(project, "owner") && (
                  <Group gap={6} justify="end" wrap="nowrap">
                    {round.is_in_use && round.replaced_id && (
                      <Button {...SMALL} onClick={() => choose(null, round)}>
                        {round.model === "scs" ? "Use none" : "Use stock"}
                      </Button>
                    )}
                    <Button
                      {...SMALL}
                      onClick={() => choose(round.is_in_use ? round.replaced_id : round.id, round)}
                    >
                      {round.is_in_use ? "Roll back" : "Promote"}
                    </Button>
                    <Button
                      {...SMALL}
                      component="a"
                      download
                      href={`/api/projects/${project.id}/rounds/${round.id}/download`}
                    >
                      Download
                    </Button>
                  </Group>
                )}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}
