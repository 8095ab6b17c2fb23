import { Button, Group, Stack, Table, Text, TextInput } from "@mantine/core";
import { IconRestore } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import type { Project } from "../api/types";
import { CategoryRow, COLUMNS, type Panel } from "./CategoryRow";
import type { Save } from "./SavedInput";

export function Categories({ project, save }: { project: Project; save: Save }) {
  const params = ofProject(project.id);
  const { data: removed = [] } = useQuery({
    queryKey: ["project", project.id, "removed categories"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/removed-categories", { params })),
  });
  const [open, setOpen] = useState<[categoryId: number, Panel | undefined]>();
  const [newName, setNewName] = useState("");
  const add = (name: string, onSuccess?: () => void) =>
    save(() => unwrap(api.POST("/api/projects/{project_id}/categories", { params, body: { name } })), {
      onSuccess,
    });

  return (
    <Stack>
      <Table verticalSpacing={4} horizontalSpacing={4} withRowBorders={false}>
        <Table.Thead>
          <Table.Tr>
            {COLUMNS.map((title) => (
              <Table.Th key={title}>{title}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {project.categories.map((category) => (
            <CategoryRow
              key={category.id}
              {...{ project, category, save }}
              panel={open?.[0] === category.id ? open[1] : undefined}
              onPanel={(panel) => setOpen([category.id, panel])}
            />
          ))}
        </Table.Tbody>
      </Table>
      <Group justify="space-between" align="start" wrap="nowrap">
        <Group
          component="form"
          gap="xs"
          flex="none"
          onSubmit={(event) => {
            event.preventDefault();
            add(newName, () => setNewName(""));
          }}
        >
          <TextInput
            aria-label="New category"
            placeholder="New category"
            required
            maxLength={100}
            value={newName}
            onChange={(event) => setNewName(event.currentTarget.value)}
          />
          <Button type="submit" variant="default">
            Add
          </Button>
        </Group>
        <Group gap="xs" justify="end">
          {removed.map(({ id, name }) => (
            <Button
              key={id}
              variant="subtle"
              color="gray"
              leftSection={<IconRestore size={16} />}
              onClick={() => add(name)}
            >
              Restore {name}
            </Button>
          ))}
        </Group>
      </Group>
      <Text size="xs" c="dimmed">
        A category that the detector has no label for is found by SAM and named by SigLIP, which is slower and
        less sure. A landmark, such as a crosswalk, is named in sentences and is never their target. Untouched
        drafts follow every change, and others can go on working meanwhile.
      </Text>
    </Stack>
  );
}
