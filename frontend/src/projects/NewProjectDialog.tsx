import { Button, Modal, Stack, TagsInput, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { api, unwrap } from "../api/client";
import type { BoxKind } from "../api/types";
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
  const create = useMutation({
    mutationFn: () => unwrap(api.POST("/api/projects", { body: { name, box_kind: boxKind, categories } })),
    onSuccess: ({ id }) => navigate({ to: "/projects/$projectId", params: { projectId: id } }),
    meta: { showsItsOwnError: true },
  });
  return (
    <Modal
      opened
      onClose={onClose}
      title="New project"
      size="lg"
      closeButtonProps={{ "aria-label": "Close" }}
    >
      <Stack
        component="form"
        onSubmit={(event) => {
          event.preventDefault();
          create.mutate();
        }}
      >
        <TextInput
          label="Name"
          required
          withAsterisk={false}
          data-autofocus
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
          error={create.error?.message}
        />
        <TagsInput
          label="Categories"
          description="What to box. Type any name and press Enter; you can change them later."
          value={categories ?? aerial}
          onChange={setCategories}
        />
        <BoxKindField value={boxKind} onChange={setBoxKind} />
        <Button type="submit" loading={create.isPending}>
          Create
        </Button>
      </Stack>
    </Modal>
  );
}
