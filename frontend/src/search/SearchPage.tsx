import { ButtonLink } from "../shell/links";
import "./search.css";

import { Alert, Button, CloseButton, Group, SegmentedControl, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import type { Project } from "../api/types";
import { Frame } from "../shell/Frame";
import { Notice } from "../shell/states";
import { may } from "../team/roles";
import { counted, figure } from "../words";
import { type Change, Filters } from "./Filters";
import { type Filter, filterOf, type Kind, kindOf, parseSearch, type Search } from "./filter";
import { HitTile } from "./HitTile";
import { hitsQuery, totalQuery } from "./queries";

const ROUTE = "/app/projects/$projectId/search";
const KINDS: { value: Kind; label: string }[] = [
  { value: "pairs", label: "Pairs" },
  { value: "regions", label: "Boxes" },
  { value: "images", label: "Images" },
];
const NOUNS = { pairs: "pair", regions: "box", images: "image" };

export function SearchPage() {
  const search = parseSearch(useSearch({ from: ROUTE }));
  const navigate = useNavigate({ from: "/projects/$projectId/search" });
  const change: Change = (changes, replace) =>
    navigate({ search: (old) => parseSearch({ ...old, ...changes }), replace });
  return (
    <Frame detail="Search">
      {(project) => (
        <div className="search">
          <aside aria-label="Filters">
            <Filters project={project} search={search} change={change} />
          </aside>
          <Results project={project} search={search} change={change} />
        </div>
      )}
    </Frame>
  );
}

/** The pairs that a search leads to. What it asks of a box's verdict is not asked of its sentence's. */
function pairsOf(search: Search): Filter {
  const { status, authorship, referee, since, until, min_confidence, max_confidence, text, ...shared } =
    search;
  return filterOf("pairs", kindOf(search) === "pairs" ? search : shared);
}

function Results({ project, search, change }: { project: Project; search: Search; change: Change }) {
  const hits = useInfiniteQuery(hitsQuery(project.id, search));
  const kind = kindOf(search);
  const [first] = hits.data?.pages ?? [];
  const isCapped = !hits.isPlaceholderData && first?.total_is_capped === true;
  const { data: all } = useQuery({ ...totalQuery(project.id, search), enabled: isCapped });
  const total = (isCapped && all) || first;
  const items = hits.data?.pages.flatMap((page) => page.items) ?? [];
  const isNarrowed = Object.keys(filterOf(kind, search)).length > 0;
  const leadsToPairs =
    kind === "pairs" || (search.described !== false && !search.needs_sentence && !search.text);
  return (
    <Stack component="section" aria-label="Results" p="md">
      <Group wrap="nowrap">
        <SegmentedControl data={KINDS} value={kind} onChange={(kind) => change({ kind, text: undefined })} />
        {kind === "regions" ? (
          <div style={{ flex: 1 }} />
        ) : (
          <Words key={kind} search={search} change={change} />
        )}
        <Text role="status" c="dimmed" size="sm" flex="none">
          {total && !hits.isPlaceholderData
            ? `${total.total_is_capped ? "Over " : ""}${counted(total.total ?? 0, NOUNS[kind])}`
            : !hits.error && "Searching…"}
        </Text>
        {items.length > 0 && leadsToPairs && (
          <ButtonLink
            to="/projects/$projectId/pairs"
            params={{ projectId: project.id }}
            search={{ find: pairsOf(search) }}
            flex="none"
          >
            {may(project, "referee") ? "Review" : "Go through"} {kind === "pairs" ? "these" : "their pairs"}
          </ButtonLink>
        )}
      </Group>
      {hits.error && (
        <Alert color="red" title="The search failed">
          <Group justify="space-between">
            {hits.error.message}
            <Button variant="default" size="xs" onClick={() => hits.refetch()}>
              Try again
            </Button>
          </Group>
        </Alert>
      )}
      {first && !items.length && (
        <Notice
          title={
            isNarrowed
              ? "Nothing matches"
              : `No ${KINDS.find(({ value }) => value === kind)?.label.toLowerCase()} yet`
          }
        >
          <Text c="dimmed">
            {isNarrowed
              ? "Try fewer words, or fewer filters."
              : "Add images, and they appear here as they are drafted."}
          </Text>
        </Notice>
      )}
      <div className="tiles" aria-busy={hits.isPlaceholderData}>
        {items.map((hit) => (
          <HitTile key={hit.id} project={project} hit={hit} find={pairsOf(search)} />
        ))}
      </div>
      {hits.hasNextPage && (
        <Button
          variant="default"
          mx="auto"
          loading={hits.isFetchingNextPage}
          onClick={() => hits.fetchNextPage()}
        >
          Show more than these {figure(items.length)}
        </Button>
      )}
    </Stack>
  );
}

function Words({ search, change }: { search: Search; change: Change }) {
  const [typed, setTyped] = useState(search.text ?? "");
  const send = useDebouncedCallback((text: string) => change({ text }, search.text !== undefined), 200);
  // Back, or clearing the filters, changes the address from outside.
  useEffect(() => {
    if (!send.isPending()) setTyped(search.text ?? "");
  }, [search.text, send]);
  const type = (text: string) => {
    setTyped(text);
    send(text);
  };
  const label = kindOf(search) === "images" ? "Part of a file name" : "Words in a sentence";
  return (
    <TextInput
      flex={1}
      autoFocus
      aria-label={label}
      placeholder={label}
      maxLength={1000}
      leftSection={<IconSearch size={16} />}
      rightSection={typed && <CloseButton aria-label="Clear the words" onClick={() => type("")} />}
      value={typed}
      onChange={(event) => type(event.currentTarget.value)}
    />
  );
}
