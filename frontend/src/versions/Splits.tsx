import {
  ActionIcon,
  Button,
  Group,
  Image,
  NativeSelect,
  Pagination,
  SimpleGrid,
  Stack,
  Table,
  Text,
  TextInput,
  Tooltip,
} from "@mantine/core";
import { IconPin, IconPinFilled } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api, queryClient, unwrap } from "../api/client";
import type { Project } from "../api/types";
import { Figure } from "../shell/Figure";
import { Section } from "../shell/Frame";
import { Pending } from "../shell/states";
import { may } from "../team/roles";
import { counted, figure } from "../words";
import { type Flight, flightsQuery, leaksQuery, SPLITS, type Split } from "./queries";
import { SplitDialog } from "./SplitDialog";

const PAGE = 12;
const TITLES: Record<Split, string> = { train: "Train", val: "Val", test: "Test" };

export function Splits({ project }: { project: Project }) {
  const [isSplitting, setSplitting] = useState(false);
  const { data: flights, error } = useQuery(flightsQuery(project.id));
  const isOwner = may(project, "owner");
  if (!flights) return <Pending error={error} />;
  return (
    <>
      <Section
        title="Splits"
        about="A flight is a folder or a video, and lies whole in one split. No model ever learns from test."
        tools={
          isOwner && (
            <Button variant="default" onClick={() => setSplitting(true)}>
              Split automatically
            </Button>
          )
        }
      >
        <SimpleGrid cols={{ base: 1, xs: 3 }}>
          {SPLITS.map((split) => {
            const inside = flights.filter((flight) => flight.split === split);
            const total = (key: "images" | "regions" | "pairs") =>
              inside.reduce((sum, flight) => sum + flight[key], 0);
            return (
              <Figure key={split} label={TITLES[split]} value={counted(total("images"), "image")}>
                {counted(inside.length, "flight")}, {counted(total("regions"), "region")},{" "}
                {counted(total("pairs"), "pair")}
              </Figure>
            );
          })}
        </SimpleGrid>
        <Flights projectId={project.id} flights={flights} isOwner={isOwner} />
      </Section>
      <Leaks projectId={project.id} />
      {isSplitting && <SplitDialog projectId={project.id} onClose={() => setSplitting(false)} />}
    </>
  );
}

function Flights({
  projectId,
  flights,
  isOwner,
}: {
  projectId: number;
  flights: Flight[];
  isOwner: boolean;
}) {
  const [page, setPage] = useState(1);
  const [words, setWords] = useState("");
  const save = useMutation({
    mutationFn: ({ id, split, is_split_stated }: Flight) => {
      const options = {
        params: { path: { project_id: projectId, flight_id: id } },
        body: { split, is_split_stated },
      };
      return unwrap(api.PUT("/api/projects/{project_id}/flights/{flight_id}/split", options));
    },
    onSettled: () => queryClient.invalidateQueries({ queryKey: ["splits", projectId] }),
  });
  const found = flights.filter(({ name }) => name.toLowerCase().includes(words.trim().toLowerCase()));
  return (
    <>
      <Table tabularNums verticalSpacing={4}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Flight</Table.Th>
            {["Images", "Regions", "Pairs"].map((title) => (
              <Table.Th key={title} ta="right">
                {title}
              </Table.Th>
            ))}
            <Table.Th w={170} pl="xl">
              Split
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {found.slice((page - 1) * PAGE, page * PAGE).map((flight) => (
            <Table.Tr key={flight.id}>
              <Table.Td style={{ overflowWrap: "anywhere" }}>{nameOf(flight)}</Table.Td>
              <Table.Td ta="right">{figure(flight.images)}</Table.Td>
              <Table.Td ta="right">{figure(flight.regions)}</Table.Td>
              <Table.Td ta="right">{figure(flight.pairs)}</Table.Td>
              <Table.Td pl="xl">
                {isOwner ? <Choice flight={flight} onChange={save.mutate} /> : TITLES[flight.split]}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {flights.length > PAGE && (
        <Group justify="space-between">
          <TextInput
            aria-label="Find a flight"
            placeholder="Find a flight"
            value={words}
            onChange={({ target }) => {
              setWords(target.value);
              setPage(1);
            }}
          />
          <Pagination
            total={Math.ceil(found.length / PAGE)}
            value={page}
            onChange={setPage}
            withControls={false}
            hideWithOnePage
          />
        </Group>
      )}
    </>
  );
}

const nameOf = (flight: Flight) => flight.name || "(top folder)";

function Choice({ flight, onChange }: { flight: Flight; onChange: (flight: Flight) => void }) {
  const isKept = flight.is_split_stated;
  return (
    <Group gap={6} wrap="nowrap">
      <NativeSelect
        size="xs"
        flex={1}
        aria-label={`Split of ${nameOf(flight)}`}
        data={SPLITS.map((value) => ({ value, label: TITLES[value] }))}
        value={flight.split}
        onChange={({ target }) =>
          onChange({ ...flight, split: target.value as Split, is_split_stated: true })
        }
      />
      <Tooltip label={isKept ? "Automatic splitting leaves it here" : "Automatic splitting may move it"}>
        <ActionIcon
          variant="subtle"
          color={isKept ? undefined : "gray"}
          aria-label={`Keep ${nameOf(flight)} in its split`}
          aria-pressed={isKept}
          onClick={() => onChange({ ...flight, is_split_stated: !isKept })}
        >
          {isKept ? <IconPinFilled size={16} /> : <IconPin size={16} />}
        </ActionIcon>
      </Tooltip>
    </Group>
  );
}

function Leaks({ projectId }: { projectId: number }) {
  const { data } = useQuery(leaksQuery(projectId));
  if (!data?.total) return null;
  return (
    <Section
      title={`Near-identical across splits: ${counted(data.total, "image")}`}
      about={`A model is scored on what it has already seen. Move one of the flights, or delete one of each pair.${data.total > data.leaks.length ? ` These are the first ${data.leaks.length}.` : ""}`}
    >
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl">
        {data.leaks.map(({ image, twin }) => (
          <SimpleGrid key={image.id} cols={2} spacing={6}>
            {[image, twin].map(({ id, name, split, thumbnail_url }) => (
              <Link
                key={id}
                className="tile"
                to="/projects/$projectId/images/$imageId"
                params={{ projectId, imageId: id }}
              >
                <Image src={thumbnail_url} alt="" loading="lazy" />
                <Stack gap={0} p="xs">
                  <Text size="sm" fw={600}>
                    {TITLES[split]}
                  </Text>
                  <Text size="xs" truncate="start" title={name}>
                    {name}
                  </Text>
                </Stack>
              </Link>
            ))}
          </SimpleGrid>
        ))}
      </SimpleGrid>
    </Section>
  );
}
