import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type ExportOptions = Required<Schemas["ExportOptions"]>;
export type Format = Schemas["Format"];
export type ImportChoices = Schemas["ImportChoices"];
export type Outlook = Schemas["Outlook"];
export type Preview = Schemas["Preview"];
