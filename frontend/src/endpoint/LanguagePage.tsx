import { Button, Grid, Group, Stack, Text, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { meQuery, projectQuery, promptsQuery, usageQuery } from "../api/queries";
import { Jobs } from "../projects/Jobs";
import { Page } from "../shell/Page";
import { Pending } from "../shell/states";
import { Cost } from "./Cost";
import { EndpointDialog } from "./EndpointDialog";
import { PromptEditor } from "./PromptEditor";

export function LanguagePage() {
  const { projectId } = useParams({ from: "/app/projects/$projectId/language" });
  const { data: me } = useQuery(meQuery);
  const { data: project, error } = useQuery(projectQuery(projectId));
  const { data: usage } = useQuery(usageQuery(projectId));
  const { data: versions } = useQuery(promptsQuery(projectId));
  const [isSetting, dialog] = useDisclosure();
  return (
    <Page project={project} detail="Language model">
      {project && usage && versions ? (
        <Stack p="xl" maw={1500} mx="auto">
          <Group justify="space-between" wrap="nowrap">
            <div>
              <Title order={1} size="h2">
                Language model
              </Title>
              <Text c="dimmed" size="sm">
                {usage.model
                  ? `${usage.model} describes each image, writes richer sentences, and checks them blind.`
                  : "None is set, so no image leaves this machine. With one, sentences are richer, and typed ones are checked for ambiguity. Only an admin can set it."}
              </Text>
            </div>
            {me?.is_admin && (
              <Button variant={usage.model ? "default" : "filled"} flex="none" onClick={dialog.open}>
                {usage.model ? "Endpoint" : "Set an endpoint"}
              </Button>
            )}
          </Group>
          <Jobs project={project} />
          <Grid gap="xl">
            <Grid.Col span={{ base: 12, md: 8 }}>
              <PromptEditor project={project} versions={versions} canTry={!!usage.model} />
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 4 }}>
              <Cost project={project} usage={usage} canSetCap={!!me?.is_admin} />
            </Grid.Col>
          </Grid>
          {isSetting && <EndpointDialog onClose={dialog.close} />}
        </Stack>
      ) : (
        <Pending error={error} />
      )}
    </Page>
  );
}
