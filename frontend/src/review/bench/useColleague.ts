import { useIdle } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { api, ofImage, unwrap } from "../../api/client";

/** A lease is renewed this often, and only by someone who has touched the page within as long. */
export const RENEW_MS = 60_000;

export const useIsAway = () => useIdle(RENEW_MS, { initialState: false });

/** Takes the image's lease, so that the queue gives it to nobody else. Gives the name of whoever has it already. */
export function useColleague(imageId: number, isReadOnly: boolean): string | undefined {
  const isAway = useIsAway();
  const { data } = useQuery({
    queryKey: ["lease", imageId],
    queryFn: () => unwrap(api.PUT("/api/images/{image_id}/lease", { params: ofImage(imageId) })),
    enabled: !isReadOnly && !isAway,
    refetchInterval: RENEW_MS,
    gcTime: 0,
  });
  return data?.holder ?? undefined;
}
