import type { components } from "./schema";

type Schemas = components["schemas"];

export type Box = Schemas["Box-Output"];
export type BoxKind = Schemas["BoxKind"];
export type Category = Schemas["CategoryRead"];
export type CategoryUpdate = Schemas["CategoryUpdate"];
export type Change = Schemas["Change-Output"];
export type Endpoint = Schemas["Endpoint"];
export type EndpointRead = Schemas["EndpointRead"];
export type Expression = Schemas["ExpressionRead"];
export type ExpressionFields = Schemas["ExpressionFields-Output"];
export type Image = Schemas["ImageRead"];
export type ImageFields = Schemas["ImageFields-Output"];
export type Job = Schemas["JobRead"];
export type Miss = Schemas["Miss"];
export type Nightly = Schemas["NightlyRead"];
export type Order = Schemas["Order"];
export type Pointed = Pick<Region, "box" | "outline"> & { category_id: number | null };
export type Prompt = Schemas["Prompt"];
export type Project = Schemas["ProjectRead"];
export type Prompts = Schemas["Prompts"];
export type PromptsVersion = Schemas["PromptsRead"];
// The client widens tuples in replies to arrays.
export type Region = Omit<Schemas["RegionRead"], "outline"> & { outline: number[][][] | null };
export type RegionFields = Schemas["RegionFields-Output"];
export type Round = Schemas["RoundRead"];
export type Sheet = Omit<Schemas["SheetRead"], "regions"> & { regions: Region[]; etag?: string };
export type Show = Schemas["Show"];
export type Training = Schemas["TrainingRead"];
export type TrialResult = Schemas["TrialResult"];
export type Usage = Schemas["UsageRead"];
export type User = Schemas["UserRead"];
