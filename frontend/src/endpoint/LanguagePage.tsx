import { Button, Grid } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { meQuery, promptsQuery, usageQuery } from "../api/queries";
import type { Project } from "../api/types";
import { Jobs } from "../projects/Jobs";
import { Content, Frame } from "../shell/Frame";
import { Pending } from "../shell/states";
import { Cost } from "./Cost";
import { EndpointDialog } from "./EndpointDialog";
import { PromptEditor } from "./PromptEditor";

export function LanguagePage() {
  return (
    <Frame detail="Language model" least="owner">
      {(project) => <Overview project={project} />}
    </Frame>
  );
}

function Overview({ project }: { project: Project }) {
  const { data: me } = useQuery(meQuery);
  const { data: usage, error } = useQuery(usageQuery(project.id));
  const { data: versions, error: promptsError } = useQuery(promptsQuery(project.id));
  const [isSetting, dialog] = useDisclosure();
  if (!usage || !versions) return <Pending error={error ?? promptsError} />;
  const about = usage.model
    ? `${usage.model} describes each image, writes richer sentences, and checks them blind.`
    : "None is set, so no image leaves this machine. With one, sentences are richer, and typed ones are checked for ambiguity. Only an admin can set it.";
  const tools = me?.is_admin && (
    <Button variant={usage.model ? "default" : "filled"} flex="none" onClick={dialog.open}>
      {usage.model ? "Endpoint" : "Set an endpoint"}
    </Button>
  );
  return (
    <Content title="Language model" about={about} tools={tools} width={1500}>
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
    </Content>
  );
}
