import { Text } from "@mantine/core";
import { memo } from "react";
import type { Image } from "../../api/types";

/** The scene and the camera, in a line each. */
export const ImageFacts = memo(({ image }: { image: Image }) => {
  const { conditions, altitude, pitch, latitude, longitude } = image;
  const scene = [
    conditions?.scene,
    conditions?.view?.replace("_", "-"),
    conditions?.light,
    conditions?.weather,
  ];
  const camera = [
    `${image.width} × ${image.height}`,
    altitude !== null && `${altitude.toFixed(0)} m up`,
    pitch !== null && `camera at ${pitch.toFixed(0)}°`,
    latitude !== null && longitude !== null && `${latitude.toFixed(5)}, ${longitude.toFixed(5)}`,
  ];
  return (
    <div>
      {[scene, camera]
        .map((facts) => facts.filter(Boolean).join(" · "))
        .filter(Boolean)
        .map((line) => (
          <Text key={line} size="xs" c="dimmed">
            {line}
          </Text>
        ))}
      {image.duplicate_of !== null && (
        <Text size="xs" c="orange.3">
          It is nearly the same as an earlier image. The full stop key goes on to the next.
        </Text>
      )}
      {image.drafting !== "done" && (
        <Text size="xs" c="orange.3">
          {image.drafting === "waiting"
            ? "Drafts are on their way."
            : `Drafting failed. ${image.drafting_error}`}
        </Text>
      )}
    </div>
  );
});
