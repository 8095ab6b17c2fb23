import {
  ActionIcon,
  Button,
  Checkbox,
  Group,
  Paper,
  Select,
  Table,
  Text,
  type TextInputProps,
  Tooltip,
} from "@mantine/core";
import { IconArrowMerge, IconTags, IconTrash } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import type { Category, CategoryUpdate, Project } from "../api/types";
import { counted } from "../words";
import { Attributes } from "./Attributes";
import { type Save, SavedInput } from "./SavedInput";

export const COLUMNS = [
  "Colour",
  "Category",
  "In a sentence",
  "Plural",
  "Detector's labels",
  "Landmark",
  "Attributes",
  "Actions",
];
export type Panel = "attributes" | "merge" | "remove";

type Props = { project: Project; category: Category; save: Save; onPanel: (panel?: Panel) => void };

const ROUTE = "/api/projects/{project_id}/categories/{category_id}";
const paramsOf = ({ project, category }: Props) => ({
  path: { project_id: project.id, category_id: category.id },
});

export function CategoryRow({ panel, ...props }: Props & { panel?: Panel }) {
  const { category, save, onPanel } = props;
  const update = (body: CategoryUpdate, onSuccess?: () => void) =>
    save(() => unwrap(api.PATCH(ROUTE, { params: paramsOf(props), body })), { onSuccess });
  const toggles = (name: Panel) => ({
    "aria-expanded": panel === name,
    onClick: () => onPanel(panel === name ? undefined : name),
  });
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
  const action = (name: Panel, label: string, icon: ReactNode) => (
    <Tooltip label={label}>
      <ActionIcon
        variant={panel === name ? "light" : "subtle"}
        color="gray"
        aria-label={label}
        {...toggles(name)}
      >
        {icon}
      </ActionIcon>
    </Tooltip>
  );
  return (
    <>
      <Table.Tr>
        {text("colour", { type: "color", w: 52 })}
        {text("name")}
        {text("singular")}
        {text("plural")}
        <Table.Td>
          <SavedInput
            aria-label={`detector's labels for ${category.name}`}
            value={category.detector_labels.join(", ")}
            onSave={(labels) =>
              update({ detector_labels: labels.split(",").filter((label) => label.trim()) })
            }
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
          <Button
            variant={panel === "attributes" ? "light" : "subtle"}
            color="gray"
            size="compact-sm"
            aria-label={`Attributes of ${category.name}: ${category.attributes.length || "add"}`}
            leftSection={<IconTags size={16} />}
            {...toggles("attributes")}
          >
            {category.attributes.length || "Add"}
          </Button>
        </Table.Td>
        <Table.Td>
          <Group gap={4} wrap="nowrap">
            {action("merge", `Merge ${category.name}`, <IconArrowMerge size={16} />)}
            {action("remove", `Remove ${category.name}`, <IconTrash size={16} />)}
          </Group>
        </Table.Td>
      </Table.Tr>
      {panel && (
        <Table.Tr>
          <Table.Td colSpan={COLUMNS.length}>
            <Paper withBorder p="sm">
              {panel === "attributes" && (
                <Attributes
                  category={category}
                  onCancel={() => onPanel()}
                  onSave={(attributes) => update({ attributes }, () => onPanel())}
                />
              )}
              {panel === "merge" && <Merge {...props} />}
              {panel === "remove" && <Removal {...props} />}
            </Paper>
          </Table.Td>
        </Table.Tr>
      )}
    </>
  );
}

/** `Its 12 boxes`, as soon as they have been counted. */
function useItsBoxes({ project, category }: Props): string {
  const { data } = useQuery({
    queryKey: ["project", project.id, "boxes by category"],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/grid/counts", { params: ofProject(project.id) })),
  });
  const counts = data?.find(({ category_id }) => category_id === category.id);
  return counts ? `Its ${counted(counts.accepted + counts.proposed, "box")}` : "Its boxes";
}

function Merge(props: Props) {
  const { project, category, save, onPanel } = props;
  const [into, setInto] = useState<number | null>(null);
  const others = project.categories.filter(
    (other) => other !== category && other.is_landmark === category.is_landmark,
  );
  const merge = (into: number) =>
    save(() => unwrap(api.POST(`${ROUTE}/merge`, { params: paramsOf(props), body: { into } })));
  return (
    <Group wrap="nowrap">
      <Text size="sm" flex={1}>
        {useItsBoxes(props)} will take the other category, and accepted sentences are checked again. A merge
        cannot be undone.
      </Text>
      <Select
        aria-label={`Merge ${category.name} into`}
        placeholder="Merge into"
        searchable
        nothingFoundMessage="No other category of this kind"
        data={others.map(({ id, name }) => ({ value: id, label: name }))}
        value={into}
        onChange={setInto}
      />
      <Button color="red" disabled={!into} onClick={() => into && merge(into)}>
        Merge
      </Button>
      <Button variant="default" onClick={() => onPanel()}>
        Cancel
      </Button>
    </Group>
  );
}

function Removal(props: Props) {
  const { save, onPanel } = props;
  const remove = () =>
    save(() => unwrap(api.DELETE(ROUTE, { params: paramsOf(props) })), { onSuccess: () => onPanel() });
  return (
    <Group wrap="nowrap">
      <Text size="sm" flex={1}>
        {useItsBoxes(props)} will be hidden and left out of exports, and accepted sentences about them
        flagged. Restoring the category brings all of it back.
      </Text>
      <Button color="red" onClick={remove}>
        Remove
      </Button>
      <Button variant="default" onClick={() => onPanel()}>
        Cancel
      </Button>
    </Group>
  );
}
