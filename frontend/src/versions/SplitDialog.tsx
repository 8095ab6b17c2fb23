import { Alert, Button, Group, List, Modal, NumberInput, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, queryClient, unwrap } from "../api/client";
import { counted } from "../words";
import { SplitTable } from "./SplitTable";

export function SplitDialog({ projectId, onClose }: { projectId: number; onClose: () => void }) {
  const [typed, setTyped] = useState({ val: 10, test: 10 });
  const [shares] = useDebouncedValue(typed, 300);
  const split = (dry_run: boolean) => {
    const params = { ...ofProject(projectId), query: { dry_run } };
    return unwrap(api.POST("/api/projects/{project_id}/splits", { params, body: shares }));
  };
  const {
    data: plan,
    error,
    isFetching,
  } = useQuery({
    queryKey: ["plan", projectId, shares],
    queryFn: () => split(true),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const apply = useMutation({
    mutationFn: () => split(false),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["splits", projectId] }).then(onClose),
  });
  return (
    <Modal opened onClose={onClose} title="Split automatically" size="lg">
      <Stack>
        <Text size="sm" c="dimmed">
          Each split gets its share of the images and of every category. Flights over the same place stay
          together.
        </Text>
        <Group>
          {(["val", "test"] as const).map((name) => (
            <NumberInput
              key={name}
              label={name === "val" ? "Val" : "Test"}
              suffix="%"
              {...{ min: 0, max: 100, step: 5, w: 120, allowDecimal: false }}
              value={typed[name]}
              onChange={(value) => setTyped({ ...typed, [name]: Number(value) })}
            />
          ))}
        </Group>
        {error && <Alert color="red">{error.message}</Alert>}
        {plan && <SplitTable splits={plan.splits} />}
        {!!plan?.notes.length && (
          <List size="sm" c="dimmed">
            {plan.notes.map((note) => (
              <List.Item key={note}>{note}</List.Item>
            ))}
          </List>
        )}
        <Button
          loading={isFetching || apply.isPending || typed !== shares}
          disabled={!plan?.flights_moved}
          onClick={() => apply.mutate()}
        >
          {plan?.flights_moved ? `Move ${counted(plan.flights_moved, "flight")}` : "Nothing to move"}
        </Button>
      </Stack>
    </Modal>
  );
}
