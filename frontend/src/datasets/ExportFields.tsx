import {
  Checkbox,
  Chip,
  Fieldset,
  Group,
  Input,
  NumberInput,
  Select,
  SimpleGrid,
  Stack,
  Text,
} from "@mantine/core";
import type { ExportOptions, Format } from "./types";

const [SENTENCES, DETECTION, TOOLS] = ["Boxes and sentences", "Detection", "Other tools"] as const;

const FORMATS: Record<Format, [group: string, title: string, use: string]> = {
  coco: [SENTENCES, "COCO", "Holds everything, and imports again as it was."],
  refcoco: [SENTENCES, "RefCOCO", "For refer.py and the models that are built on it."],
  grefcoco: [SENTENCES, "gRefCOCO", "RefCOCO with several targets, or none."],
  mdetr: [SENTENCES, "MDETR", "As RefDrone has it, for MDETR and MMDetection."],
  odvg: [SENTENCES, "ODVG", "For Grounding DINO."],
  qwen: [SENTENCES, "Qwen-VL", "Conversations for fine-tuning."],
  yolo: [DETECTION, "YOLO", "Upright boxes, for Ultralytics."],
  "yolo-obb": [DETECTION, "YOLO-OBB", "Oriented boxes, for Ultralytics."],
  dota: [DETECTION, "DOTA", "Oriented boxes, for MMRotate."],
  voc: [DETECTION, "Pascal VOC", "With roLabelImg's turned boxes and DIOR-RSVG's descriptions."],
  visdrone: [DETECTION, "VisDrone", "Upright boxes in VisDrone's ten classes."],
  cvat: [TOOLS, "CVAT", "CVAT for images 1.1."],
  "label-studio": [TOOLS, "Label Studio", "Tasks. With the images comes a labelling config."],
  geojson: [TOOLS, "GeoJSON", "Regions of GeoTIFFs, for QGIS and other maps."],
};
const GROUPED = Object.entries(Object.groupBy(Object.entries(FORMATS), ([, [group]]) => group)).map(
  ([group, items = []]) => ({ group, items: items.map(([value, [, label]]) => ({ value, label })) }),
);
const FAMILIES: Record<NonNullable<ExportOptions["family"]>, string> = {
  "qwen3-vl": "Qwen3-VL",
  "qwen2.5-vl": "Qwen2.5-VL",
  "qwen2-vl": "Qwen2-VL",
  "ms-swift": "Any, through ms-swift",
};
const SPLITS = { train: "Train", val: "Val", test: "Test" };
const ORIGINS = { written: "Written", corrected: "Corrected", accepted: "Accepted", imported: "Imported" };

export const DEFAULT_OPTIONS: ExportOptions = {
  format: "coco",
  family: null,
  include_proposed: false,
  complete_only: false,
  with_images: false,
  originals: false,
  splits: [],
  origins: [],
  tile: null,
  overlap: 0.2,
};

const isForDetection = (format: Format) => FORMATS[format][0] === DETECTION;
const canTile = (format: Format) => format === "coco" || isForDetection(format);

/** Whether the server can be asked for it yet. */
export const isReady = ({ format, family, tile }: ExportOptions) =>
  (format !== "qwen" || !!family) && (tile === null || tile >= 64);

type Props = {
  value: ExportOptions;
  onChange: (value: ExportOptions) => void;
  isOwner: boolean;
  /** A version has no drafts. */
  isFrozen?: boolean;
};

export function ExportFields({ value, onChange, isOwner, isFrozen }: Props) {
  const { format, tile } = value;
  const change = (changes: Partial<ExportOptions>) => onChange({ ...value, ...changes });
  const hasPixels = value.with_images || tile !== null;
  return (
    <Stack>
      <SimpleGrid cols={{ base: 1, xs: format === "qwen" ? 2 : 1 }}>
        <Select
          label="Format"
          description={FORMATS[format][2]}
          data={GROUPED}
          value={format}
          allowDeselect={false}
          maxDropdownHeight={420}
          onChange={(name) => change({ format: name as Format, tile: canTile(name as Format) ? tile : null })}
        />
        {format === "qwen" && (
          <Select
            label="Model family"
            description="Each wants boxes on its own scale."
            placeholder="Choose one"
            data={Object.entries(FAMILIES).map(([value, label]) => ({ value, label }))}
            value={value.family}
            onChange={(family) => change({ family: family as ExportOptions["family"] })}
          />
        )}
      </SimpleGrid>
      <Group gap="md" align="start" justify="space-between">
        <Filter
          label="Splits"
          names={SPLITS}
          value={value.splits}
          onChange={(splits) => change({ splits })}
        />
        <Filter
          label="Origins"
          names={ORIGINS}
          value={value.origins}
          onChange={(origins) => change({ origins })}
        />
      </Group>
      <Stack gap="sm">
        <Checkbox
          label="Include the images"
          description="Upright pixels, with redactions blurred and no GPS or other camera tags."
          checked={hasPixels}
          disabled={tile !== null}
          onChange={({ target }) => change({ with_images: target.checked, originals: false })}
        />
        {isOwner && value.with_images && tile === null && (
          <Checkbox
            ml="xl"
            label="As they came"
            description="The original files, tags and all."
            checked={value.originals}
            onChange={({ target }) => change({ originals: target.checked })}
          />
        )}
        {canTile(format) && (
          <Checkbox
            label="Cut into tiles"
            description="For detectors that shrink their input, which loses small objects."
            checked={tile !== null}
            onChange={({ target }) => change({ tile: target.checked ? 1024 : null, originals: false })}
          />
        )}
        {tile !== null && (
          <Group ml="xl">
            <NumberInput
              label="Side"
              suffix=" px"
              {...{ min: 64, max: 16384, step: 64, w: 130, allowDecimal: false }}
              value={tile || ""}
              onChange={(side) => change({ tile: Number(side) })}
            />
            <NumberInput
              label="Overlap"
              suffix="%"
              {...{ min: 0, max: 75, step: 5, w: 130, allowDecimal: false }}
              clampBehavior="strict"
              value={Math.round(100 * value.overlap)}
              onChange={(percent) => change({ overlap: Number(percent) / 100 })}
            />
          </Group>
        )}
        {(!isForDetection(format) || value.include_proposed || value.complete_only) && (
          <Checkbox
            label="Complete images only"
            description="For detectors, which take an unboxed object for background."
            checked={value.complete_only}
            onChange={({ target }) => change({ complete_only: target.checked })}
          />
        )}
        {!isFrozen && (
          <Checkbox
            label="Include drafts"
            description="Adds what nobody has judged yet, and all images."
            checked={value.include_proposed}
            onChange={({ target }) => change({ include_proposed: target.checked })}
          />
        )}
      </Stack>
    </Stack>
  );
}

type FilterProps<Name extends string> = {
  label: string;
  names: Partial<Record<Name, string>>;
  value: Name[];
  onChange: (value: Name[]) => void;
};

function Filter<Name extends string>({ label, names, value, onChange }: FilterProps<Name>) {
  return (
    <Fieldset variant="unstyled" m={0}>
      <Input.Label component="legend" mb={4} p={0}>
        {label}{" "}
        <Text span size="xs" c="dimmed">
          {value.length ? "only these" : "all"}
        </Text>
      </Input.Label>
      <Chip.Group multiple value={value} onChange={(chosen) => onChange(chosen as Name[])}>
        <Group gap={4}>
          {Object.entries<string | undefined>(names).map(([name, title]) => (
            <Chip key={name} value={name} size="xs">
              {title}
            </Chip>
          ))}
        </Group>
      </Chip.Group>
    </Fieldset>
  );
}
