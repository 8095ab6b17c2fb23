import { useMutation } from "@tanstack/react-query";
import { api, ofProject, unwrap } from "../../api/client";
import { refreshProject } from "../../api/queries";
import { may } from "../../team/roles";
import { Picker } from "../Picker";
import type { Bench } from "./useBench";

/** Which kind of landmark to draw. An owner can name a new kind. */
export function LandmarkPicker({ bench: { project, take, open } }: { bench: Bench }) {
  const create = useMutation({
    async mutationFn(name: string) {
      const request = { params: ofProject(project.id), body: { name } };
      const { id } = await unwrap(api.POST("/api/projects/{project_id}/categories", request));
      const params = { path: { project_id: project.id, category_id: id } };
      await unwrap(
        api.PATCH("/api/projects/{project_id}/categories/{category_id}", {
          params,
          body: { is_landmark: true },
        }),
      );
      await refreshProject(project.id);
      take("draw", id);
    },
  });
  const isOwner = may(project, "owner");
  return (
    <Picker
      title="Landmark"
      searchLabel="Search the landmarks"
      nothing={`A landmark is named in sentences, and is never a target. ${
        isOwner
          ? "Type a new kind, such as crosswalk."
          : "An owner can add kinds of them in the project's settings."
      }`}
      onClose={() => open(undefined)}
      choices={project.categories
        .filter(({ is_landmark }) => is_landmark)
        .map(({ id, name, colour }) => ({ label: name, colour, choose: () => take("draw", id) }))}
      typed={
        isOwner ? (name) => ({ label: `New kind: ${name}`, choose: () => create.mutate(name) }) : undefined
      }
    />
  );
}
