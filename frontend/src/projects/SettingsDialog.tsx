import {
  ActionIcon,
  Button,
  Checkbox,
  Group,
  Modal,
  Stack,
  Table,
  Text,
  TextInput,
  type TextInputProps,
} from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import type { Category, CategoryUpdate, Project } from "../api/types";
import { useRequest } from "../api/useRequest";
import { BoxKindField } from "./BoxKindField";

type Save = (request: () => Promise<unknown>) => void;

export function SettingsDialog({ project, onClose }: { project: Project; onClose: () => void }) {
  const save = useRequest(project.id);
  const params = ofProject(project.id);
  const update = (body: Partial<Pick<Project, "name" | "box_kind">>) =>
    save(() => unwrap(api.PATCH("/api/projects/{project_id}", { params, body })));
  const [newName, setNewName] = useState("");

  return (
    <Modal opened onClose={onClose} title="Settings" size={900}>
      <Stack>
        <Group align="start" grow>
          <SavedInput label="Name" value={project.name} onSave={(name) => update({ name })} />
          <BoxKindField value={project.box_kind} onChange={(box_kind) => update({ box_kind })} />
        </Group>
        <Table verticalSpacing={4} horizontalSpacing={4} withRowBorders={false}>
          <Table.Thead>
            <Table.Tr>
              {["Colour", "Category", "In a sentence", "Plural", "Detector's labels", "Landmark", ""].map(
                (title) => (
                  <Table.Th key={title}>{title}</Table.Th>
                ),
              )}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {project.categories.map((category) => (
              <CategoryRow key={category.id} project={project} category={category} save={save} />
            ))}
          </Table.Tbody>
        </Table>
        <Text size="xs" c="dimmed">
          A category that the detector has no label for is found by SAM and named by SigLIP, which is slower
          and less sure. A landmark is named in sentences and is never their target. Untouched drafts follow
          every change.
        </Text>
        <Group justify="space-between">
          <Group
            component="form"
            gap="xs"
            onSubmit={(event) => {
              event.preventDefault();
              save(() =>
                unwrap(
                  api.POST("/api/projects/{project_id}/categories", { params, body: { name: newName } }),
                ),
              );
              setNewName("");
            }}
          >
            <TextInput
              aria-label="New category"
              placeholder="New category"
              required
              value={newName}
              onChange={(event) => setNewName(event.currentTarget.value)}
            />
            <Button type="submit" variant="default">
              Add
            </Button>
          </Group>
          <Button
            variant="default"
            onClick={() => {
              save(() => unwrap(api.POST("/api/projects/{project_id}/drafts", { params })));
              onClose();
            }}
          >
            Draft again
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function CategoryRow({ project, category, save }: { project: Project; category: Category; save: Save }) {
  const params = { path: { project_id: project.id, category_id: category.id } };
  const update = (body: CategoryUpdate) =>
    save(() => unwrap(api.PATCH("/api/projects/{project_id}/categories/{category_id}", { params, body })));
  const text = (field: "colour" | "name" | "singular" | "plural", more: Partial<TextInputProps> = {}) => (
    <Table.Td>
      <SavedInput
        {...more}
        aria-label={`${field} of ${category.name}`}
        value={category[field]}
        onSave={(value) => update({ [field]: value })}
      />
    </Table.Td>
  );
  return (
    <Table.Tr>
      {text("colour", { type: "color", w: 52 })}
      {text("name")}
      {text("singular")}
      {text("plural")}
      <Table.Td>
        <SavedInput
          aria-label={`detector's labels for ${category.name}`}
          value={category.detector_labels.join(", ")}
          onSave={(labels) => update({ detector_labels: labels.split(",").filter((label) => label.trim()) })}
        />
      </Table.Td>
      <Table.Td>
        <Checkbox
          aria-label={`${category.name} is a landmark`}
          checked={category.is_landmark}
          onChange={(event) => update({ is_landmark: event.currentTarget.checked })}
        />
      </Table.Td>
      <Table.Td>
        <ActionIcon
          variant="subtle"
          color="gray"
          aria-label={`Remove ${category.name}`}
          onClick={() =>
            save(() => unwrap(api.DELETE("/api/projects/{project_id}/categories/{category_id}", { params })))
          }
        >
          <IconTrash size={16} />
        </ActionIcon>
      </Table.Td>
    </Table.Tr>
  );
}

/** Saves on Enter, or when the focus leaves it. */
function SavedInput({
  value,
  onSave,
  ...props
}: Omit<TextInputProps, "value"> & { value: string; onSave: (value: string) => void }) {
  return (
    <TextInput
      {...props}
      key={value}
      defaultValue={value}
      onBlur={({ currentTarget }) => currentTarget.value !== value && onSave(currentTarget.value)}
      onKeyDown={(event) =>
        event.key === "Enter" && !event.nativeEvent.isComposing && event.currentTarget.blur()
      }
    />
  );
}
