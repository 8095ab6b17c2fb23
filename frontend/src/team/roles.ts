import type { Project } from "../api/types";

export type Role = Project["role"];

/** Each includes those before it. */
export const ROLES = ["viewer", "referee", "owner"] as const satisfies Role[];

/** For what to show. The server enforces it. */
export const may = (project: Project, least: Role) => ROLES.indexOf(project.role) >= ROLES.indexOf(least);

export const withArticle = (role: Role) => `${role === "owner" ? "an" : "a"} ${role}`;
