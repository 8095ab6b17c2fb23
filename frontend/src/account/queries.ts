import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "../api/client";

export const tokensQuery = queryOptions({
  queryKey: ["tokens"],
  queryFn: () => unwrap(api.GET("/api/me/tokens")),
});

export const usersQuery = queryOptions({ queryKey: ["users"], queryFn: () => unwrap(api.GET("/api/users")) });
