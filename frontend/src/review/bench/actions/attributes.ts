import type { Actions } from "../../commands/commands";
import { setAttributes } from "../../edits/gestures";
import type { Bench } from "../useBench";
import { noBox } from "./obstacles";

/** Every value that the selected boxes' attributes can take, if they are of one category. */
export function attributeChoices({ project, selection, edit }: Bench) {
  const category = project.categories.find(({ id }) => id === selection[0]?.category_id);
  if (selection.some((region) => region.is_ignore || region.category_id !== category?.id)) return [];
  return (category?.attributes ?? []).flatMap(({ name, values }) =>
    values.map((value) => {
      const isSet = selection.every(({ attributes }) => attributes[name] === value);
      return {
        name,
        value,
        isSet,
        isSuggested: selection.some(
          (region) => !region.attributes[name] && region.suggested_attributes[name] === value,
        ),
        toggle: () => edit(setAttributes(selection, () => ({ [name]: isSet ? undefined : value }))),
      };
    }),
  );
}

export function attributeActions(bench: Bench): Actions {
  const { selection, digitsSetAttributes: isOn } = bench;
  const noAttributes = () =>
    noBox(bench) ||
    (!attributeChoices(bench).length &&
      "These boxes have no attributes in common. The project's settings can add some.");
  const suggested = () =>
    setAttributes(selection, (region) => ({ ...region.suggested_attributes, ...region.attributes }));
  return {
    attributes: {
      label: "Set attributes by number",
      isOn,
      obstacle: () => !isOn && noAttributes(),
      run: () => bench.setDigitsSetAttributes(!isOn),
    },
    takeAttributes: {
      obstacle: () => noBox(bench) || (!suggested().length && "No attribute is suggested."),
      run: () => bench.edit(suggested()),
    },
    ...(isOn &&
      bench.tool !== "draw" && {
        numbered: {
          label: "Attribute by its number",
          obstacle: noAttributes,
          run: (key) => attributeChoices(bench)[Number(key) - 1]?.toggle(),
        },
      }),
  };
}
