import {
  Autocomplete,
  Button,
  Modal,
  NativeSelect,
  NumberInput,
  Pagination,
  Stack,
  Table,
  Text,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "../api/client";
import type { Project } from "../api/types";
import { useRequest } from "../api/useRequest";
import { Section } from "../shell/Frame";
import { Pending } from "../shell/states";
import { may } from "../team/roles";
import { counted, figure } from "../words";
import { type Correction, type Flight, flightsQuery } from "./queries";

const PAGE = 20;
const LABELS = {
  altitude: "Altitude",
  view: "Camera angle",
  light: "Light",
  weather: "Weather",
  scene: "Scene",
};
const NAMES = Object.keys(LABELS) as (keyof typeof LABELS)[];
const USUAL = {
  light: ["day", "dusk", "night", "thermal"],
  weather: ["sunny", "overcast", "fog", "rain", "snow"],
  scene: [],
};

const nameOf = (flight: Flight) => flight.name || "(no folder)";
const valuesOf = (flight: Flight, name: string) =>
  Object.entries(flight.values[name] ?? {})
    .toSorted(([, a], [, b]) => b - a)
    .map(([value]) => value);

function summary(flight: Flight, name: string): string {
  if (name === "altitude")
    return flight.altitudes.length ? `${flight.altitudes.map(Math.round).join("–")} m` : "not known";
  const values = valuesOf(flight, name).map((value) =>
    value === "unknown" ? "not known" : value.replace("_", "-"),
  );
  return values.slice(0, 2).join(", ") + (values.length > 2 ? ` and ${values.length - 2} more` : "");
}

export function Flights({ project }: { project: Project }) {
  const { data: flights, error } = useQuery(flightsQuery(project.id));
  const [page, setPage] = useState(1);
  const [chosen, choose] = useState<Flight>();
  if (!flights) return <Pending error={error} />;
  const scenes = [...new Set(flights.flatMap((flight) => valuesOf(flight, "scene")))];
  return (
    <Section
      title="Conditions by flight"
      about="A model judges these from the pixels. No later drafting changes what a referee corrects."
    >
      <Table>
        <Table.Thead>
          <Table.Tr>
            {["Flight", "Images", ...Object.values(LABELS)].map((label) => (
              <Table.Th key={label}>{label}</Table.Th>
            ))}
            <Table.Td />
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {flights.slice((page - 1) * PAGE, page * PAGE).map((flight) => (
            <Table.Tr key={flight.id}>
              <Table.Td style={{ overflowWrap: "anywhere" }}>{nameOf(flight)}</Table.Td>
              <Table.Td>{figure(flight.images)}</Table.Td>
              {NAMES.map((name) => (
                <Table.Td key={name}>
                  {summary(flight, name)}
                  <Text span inherit c="dimmed">
                    {flight.corrected.includes(name) && " (corrected)"}
                  </Text>
                </Table.Td>
              ))}
              <Table.Td ta="right">
                {may(project, "referee") && (
                  <Button size="compact-sm" variant="default" onClick={() => choose(flight)}>
                    Correct
                  </Button>
                )}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Pagination
        total={Math.ceil(flights.length / PAGE)}
        value={page}
        onChange={setPage}
        withControls={false}
        hideWithOnePage
      />
      {chosen && (
        <CorrectionDialog
          projectId={project.id}
          flight={chosen}
          scenes={scenes.filter((scene) => scene !== "unknown")}
          onClose={() => choose(undefined)}
        />
      )}
    </Section>
  );
}

type DialogProps = { projectId: number; flight: Flight; scenes: string[]; onClose: () => void };

function CorrectionDialog({ projectId, flight, scenes, onClose }: DialogProps) {
  const [correction, setCorrection] = useState<Correction>({});
  const request = useRequest(projectId);
  const send = (body: Correction) => {
    const params = { path: { project_id: projectId, flight_id: flight.id } };
    request(() =>
      unwrap(api.PATCH("/api/projects/{project_id}/conditions/{flight_id}", { params, body })).then(onClose),
    );
  };
  const set = (name: keyof Correction) => (value: string | number) =>
    setCorrection({ ...correction, [name]: value === "" ? undefined : value });
  const field = (name: keyof typeof LABELS) => ({
    label: LABELS[name],
    description: `Now: ${summary(flight, name)}`,
  });
  return (
    <Modal opened onClose={onClose} title={`Correct ${nameOf(flight)}`}>
      <Stack
        component="form"
        gap="xs"
        onSubmit={(event) => {
          event.preventDefault();
          send(correction);
        }}
      >
        <Text size="sm" c="dimmed">
          What you fill in holds for {counted(flight.images, "image")}. What you leave blank stays as it is.
        </Text>
        <NumberInput {...field("altitude")} min={0} suffix=" m" hideControls onChange={set("altitude")} />
        <NativeSelect
          {...field("view")}
          data={["", { value: "top_down", label: "top-down" }, "oblique"]}
          onChange={(event) => set("view")(event.currentTarget.value)}
        />
        {(["light", "weather", "scene"] as const).map((name) => (
          <Autocomplete
            key={name}
            {...field(name)}
            data={name === "scene" ? scenes : USUAL[name]}
            onChange={set(name)}
          />
        ))}
        <Button
          type="submit"
          mt="xs"
          disabled={Object.values(correction).every((value) => value === undefined)}
        >
          Correct the flight
        </Button>
        {flight.corrected.length > 0 && (
          <Button
            variant="default"
            onClick={() => send(Object.fromEntries(NAMES.map((name) => [name, null])))}
          >
            Lift all of its corrections
          </Button>
        )}
      </Stack>
    </Modal>
  );
}
