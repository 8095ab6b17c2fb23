import { Button, Checkbox, Group, Modal, Stack, Tabs, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import type { components } from "../api/schema";
import type { Project } from "../api/types";
import { useRequest } from "../api/useRequest";
import { BoxKindField } from "./BoxKindField";
import { Categories } from "./Categories";
import { SavedInput } from "./SavedInput";

type Props = { project: Project; onClose: () => void };

export function SettingsDialog({ project, onClose }: Props) {
  const save = useRequest(project.id);
  const params = ofProject(project.id);
  const update = (body: components["schemas"]["ProjectUpdate"]) =>
    save(() => unwrap(api.PATCH("/api/projects/{project_id}", { params, body })));
  const [written, setWritten] = useState(project.written_splits);

  function close() {
    // Fields save when they lose the focus, which closing alone would not tell them.
    (document.activeElement as HTMLElement | null)?.blur();
    onClose();
  }

  return (
    <Modal opened onClose={close} title="Settings" size={1040}>
      <Tabs defaultValue="categories">
        <Tabs.List mb="md">
          <Tabs.Tab value="categories">Categories</Tabs.Tab>
          <Tabs.Tab value="guidelines">Guidelines</Tabs.Tab>
          <Tabs.Tab value="project">Project</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="categories">
          <Categories project={project} save={save} />
        </Tabs.Panel>
        <Tabs.Panel value="guidelines">
          <Textarea
            label="Guidelines"
            description="Referees have them one key away. They are saved when you leave the field."
            placeholder="Box a rider and their bicycle separately. Leave out anything less than half in view."
            autosize
            minRows={12}
            maxLength={4000}
            defaultValue={project.guidelines}
            onBlur={({ currentTarget: { value } }) =>
              value !== project.guidelines && update({ guidelines: value })
            }
          />
        </Tabs.Panel>
        <Tabs.Panel value="project">
          <Stack gap="lg">
            <Group align="start" grow>
              <SavedInput label="Name" value={project.name} onSave={(name) => update({ name })} />
              <BoxKindField value={project.box_kind} onChange={(box_kind) => update({ box_kind })} />
            </Group>
            <Checkbox.Group
              label="Splits that people write"
              description="These get no draft sentences: their targets go to the writing queue. A test split in people's own words is a fairer test of a model."
              value={written}
              onChange={(written_splits) => {
                setWritten(written_splits);
                update({ written_splits });
              }}
            >
              <Group mt="xs">
                <Checkbox value="train" label="Train" />
                <Checkbox value="val" label="Val" />
                <Checkbox value="test" label="Test" />
              </Group>
            </Checkbox.Group>
            <Group>
              <Button
                variant="default"
                onClick={() => {
                  save(() => unwrap(api.POST("/api/projects/{project_id}/drafts", { params })));
                  onClose();
                }}
              >
                Draft again
              </Button>
              <Text size="xs" c="dimmed">
                Repeats whatever is missing, failed or outdated. People's work stays.
              </Text>
            </Group>
          </Stack>
        </Tabs.Panel>
      </Tabs>
    </Modal>
  );
}
