import { Anchor, Badge, Button, Group, Table } from "@mantine/core";
import { api, ofProject, unwrap } from "../api/client";
import type { Round } from "../api/types";
import { useRequest } from "../api/useRequest";

type Props = {
  projectId: number;
  rounds: Round[];
  shown: Round;
  isTraining: boolean;
  onShow(id: number): void;
};

const SMALL = { size: "compact-xs", variant: "default" };

export function Rounds({ projectId, rounds, shown, isTraining, onShow }: Props) {
  const request = useRequest(projectId);
  const choose = (round_id: number | null) =>
    request(() =>
      unwrap(
        api.PUT("/api/projects/{project_id}/model", { params: ofProject(projectId), body: { round_id } }),
      ),
    );
  return (
    <Table.ScrollContainer minWidth={800} maxHeight={280}>
      <Table stickyHeader>
        <Table.Thead>
          <Table.Tr>
            {["Round", "Started", "Images", "Precision", "Recall", "Outcome", ""].map((title) => (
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
              <Table.Td>
                {new Date(round.created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
              </Table.Td>
              <Table.Td>{round.train_images || ""}</Table.Td>
              <Table.Td>{round.scores?.precision.toFixed(2)}</Table.Td>
              <Table.Td>{round.scores?.recall.toFixed(2)}</Table.Td>
              <Table.Td>{round.verdict || (isTraining ? "Under way." : "Stopped before its end.")}</Table.Td>
              <Table.Td>
                {round.ended_at && (
                  <Group gap={6} justify="end" wrap="nowrap">
                    {round.is_in_use && round.replaced_id && (
                      <Button {...SMALL} onClick={() => choose(null)}>
                        Use stock
                      </Button>
                    )}
                    <Button {...SMALL} onClick={() => choose(round.is_in_use ? round.replaced_id : round.id)}>
                      {round.is_in_use ? "Roll back" : "Promote"}
                    </Button>
                    <Button {...SMALL} component="a" download href={`/api/rounds/${round.id}/download`}>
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
