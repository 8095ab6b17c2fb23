import { Badge, Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Box, Image, Project } from "../api/types";
import { counted } from "../words";
import type { Filter } from "./filter";
import type { PairHit, RegionHit } from "./queries";

type Props = { project: Project; hit: PairHit | RegionHit | Image; find: Filter };

const COLOURS = { proposed: "yellow", accepted: "green", rejected: "gray" };

export function HitTile({ project, hit, find }: Props) {
  if (!("boxes" in hit)) {
    return (
      <Link
        className="tile"
        preload={false}
        to="/projects/$projectId/images/$imageId"
        params={{ projectId: project.id, imageId: hit.id }}
      >
        <img src={hit.thumbnail_url} alt="" loading="lazy" />
        <Stack gap={2} p="xs">
          <Text size="sm" truncate="start" title={hit.name}>
            <bdi>{hit.name}</bdi>
          </Text>
          <Text size="xs" c="dimmed">
            {counted(hit.accepted_regions, "box")} and {counted(hit.accepted_pairs, "pair")} accepted
          </Text>
        </Stack>
      </Link>
    );
  }
  const category = project.categories.find(({ id }) => id === hit.category_id);
  if (!("text" in hit)) {
    return (
      <Link
        className="tile hit"
        preload={false}
        to="/projects/$projectId/images/$imageId"
        params={{ projectId: project.id, imageId: hit.image_id }}
        search={{ region: hit.id }}
      >
        <Body hit={hit} said={category?.name}>
          {hit.is_described && <Mark colour="blue">described</Mark>}
        </Body>
      </Link>
    );
  }
  return (
    <Link
      className="tile hit"
      preload={false}
      to="/projects/$projectId/pairs"
      params={{ projectId: project.id }}
      search={{ find, image: hit.image_id, pair: hit.id }}
    >
      <Body hit={hit} said={hit.text}>
        {hit.flag && (
          <Mark colour="orange" title={hit.flag}>
            flagged
          </Mark>
        )}
        {hit.targets !== 1 && (
          <Mark colour="blue">{hit.targets ? counted(hit.targets, "target") : "no target"}</Mark>
        )}
      </Body>
    </Link>
  );
}

const Mark = ({ colour, ...props }: { colour: string; title?: string; children: ReactNode }) => (
  <Badge variant="light" size="sm" tt="none" color={colour} {...props} />
);

function Body({ hit, said, children }: { hit: PairHit | RegionHit; said?: string; children: ReactNode }) {
  const isGuess = hit.status === "proposed" && hit.confidence !== null;
  return (
    <>
      {hit.boxes.length ? (
        <Crop url={hit.crop_url} boxes={hit.boxes} />
      ) : (
        <img src={hit.thumbnail_url} alt="" loading="lazy" />
      )}
      <Stack gap={6} p="xs" flex={1}>
        <Text size="sm" lineClamp={3} flex={1} title={said} style={{ overflowWrap: "anywhere" }}>
          {said}
        </Text>
        <Group gap={4}>
          <Mark colour={COLOURS[hit.status]}>
            {hit.status}
            {isGuess && ` ${Math.round(100 * (hit.confidence ?? 0))}%`}
            {hit.referee_name && ` by ${hit.referee_name}`}
          </Mark>
          {children}
        </Group>
        <Text size="xs" c="dimmed" truncate title={hit.image_name}>
          {hit.image_name.split("/").at(-1)}
        </Text>
      </Stack>
    </>
  );
}

/** The boxes with some of their surroundings. The server cuts squares, and the tile shows the middle band. */
function Crop({ url, boxes }: { url: string; boxes: Box[] }) {
  const edges = (centre: "cx" | "cy") =>
    boxes.flatMap((box) => [-1, 1].map((sign) => box[centre] + (sign * Math.hypot(box.w, box.h)) / 2));
  const [xs, ys] = [edges("cx"), edges("cy")];
  const [x0, x1, y0, y1] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const side = Math.round(1.2 * Math.max(x1 - x0, 1.6 * (y1 - y0)) + 80);
  const [left, top] = [Math.round((x0 + x1 - side) / 2), Math.round((y0 + y1 - side) / 2)];
  return (
    <div className="crop">
      <img src={`${url}&left=${left}&top=${top}&side=${side}&size=320`} alt="" loading="lazy" />
      <svg viewBox={`${left} ${top} ${side} ${side}`} preserveAspectRatio="xMidYMid slice" aria-hidden="true">
        {boxes.map(({ cx, cy, w, h, angle }) => (
          <rect
            key={`${cx} ${cy} ${w}`}
            x={cx - w / 2}
            y={cy - h / 2}
            width={w}
            height={h}
            transform={`rotate(${angle} ${cx} ${cy})`}
          />
        ))}
      </svg>
    </div>
  );
}
