import { TagsInput, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { api, unwrap } from "../api/client";
import type { BoxKind } from "../api/types";
import { FormDialog } from "../shell/FormDialog";
import { BoxKindField } from "./BoxKindField";

export function NewProjectDialog({ onClose }: { onClose: () => void }) {
  const { data: aerial } = useQuery({
    queryKey: ["default-categories"],
    queryFn: () => unwrap(api.GET("/api/default-categories")),
  });
  const [name, setName] = useState("");
  const [boxKind, setBoxKind] = useState<BoxKind>("upright");
  const [categories, setCategories] = useState<string[]>();
  const navigate = useNavigate();
  const create = async () => {
    const { id } = await unwrap(api.POST("/api/projects", { body: { name, box_kind: boxKind, categories } }));
    await navigate({ to: "/projects/$projectId", params: { projectId: id } });
  };
  return (
    <FormDialog title="New project" size="lg" verb="Create" submit={create} onClose={onClose}>
      <TextInput
        label="Name"
        required
        withAsterisk={false}
        data-autofocus
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <TagsInput
        label="Categories"
        description="What to box. Type any name and press Enter; you can change them later."
        value={categories ?? aerial}
        onChange={setCategories}
      />
      <BoxKindField value={boxKind} onChange={setBoxKind} />
    </FormDialog>
  );
}
