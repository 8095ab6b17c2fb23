import { notifications } from "@mantine/notifications";
import { MutationCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import type { paths } from "./schema";

export class ApiError extends Error {
  /** 0 where the server could not be reached. */
  readonly status: number;
  readonly body: unknown;

  constructor(status: number, body: unknown) {
    const detail = (body as { detail?: unknown } | undefined)?.detail;
    const fallback = status ? `The server failed with status ${status}.` : "The server cannot be reached.";
    super(typeof detail === "string" ? detail : fallback);
    this.status = status;
    this.body = body;
  }

  /** Whether the same request may work later. */
  get isPassing(): boolean {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
  }
}

export const isPassing = (error: unknown) => error instanceof ApiError && error.isPassing;

export const api = createClient<paths>();

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this very machine, which the browser calls offline when there is no network.
    queries: { networkMode: "always", retry: (failures, error) => isPassing(error) && failures < 2 },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _variables, _result, mutation) => {
      if (!mutation.meta?.showsItsOwnError) complain(error.message);
    },
  }),
});

export const complain = (message: string) => notifications.show({ message, color: "red", autoClose: 8000 });

/** The reply's data, or an `ApiError`. A 401 also brings up the sign-in form. */
export async function unwrap<Data>(
  request: Promise<{ data?: Data; error?: unknown; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await request.catch(() => Promise.reject(new ApiError(0, undefined)));
  if (response.status === 401) queryClient.setQueryData(["me"], null);
  if (!response.ok) throw new ApiError(response.status, error);
  return data as Data;
}

export const ofProject = (project_id: number) => ({ path: { project_id } });
export const ofImage = (image_id: number) => ({ path: { image_id } });
