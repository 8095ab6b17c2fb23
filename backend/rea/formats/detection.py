"""Finds out from their contents which files hold labels, in which format, and which belong together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import PurePosixPath

from rea import limits
from rea.errors import Invalid, ReaError, TooLarge
from rea.formats import dota, json_stream, label_studio, refcoco, sentence_list, yolo
from rea.formats.names import Format
from rea.formats.record import Problem
from rea.formats.source import LabelSet, SourceFile, is_number, reason_of
from rea.terms import Split

_JSON, _PICKLES = {".json", ".jsonl", ".geojson"}, {".p", ".pkl", ".pickle"}
_TABLES = {".csv", ".tsv"}
SUFFIXES = frozenset({*_JSON, *_PICKLES, *_TABLES, ".txt", ".xml", ".yaml", ".yml", ".names", ".labels"})

_TEXT = (Format.YOLO, Format.YOLO_OBB, Format.DOTA, Format.VISDRONE)
FILE_AN_IMAGE = frozenset({*_TEXT, Format.VOC})
_KIN = ({Format.YOLO, Format.YOLO_OBB}, {Format.REFCOCO, Format.GREFCOCO}, {Format.COCO, Format.MDETR})
_NOT_LABELS = re.compile(
    rf"trainval\.txt|notes\.json|label_?map\.(txt|json)|croissant\.json|(.*\.)?{label_studio.CONFIG}",
    re.IGNORECASE,
)


def refuse_large(size: int) -> None:
    if size > limits.LABEL_FILE_BYTES:
        raise TooLarge(f"It is over the limit of {limits.LABEL_FILE_BYTES // limits.GB} GB a label file.")


def detect(files: Sequence[SourceFile], stated: Format | None = None) -> tuple[list[LabelSet], list[Problem]]:
    """With a `stated` format, labels in other formats are passed over."""
    if stated == Format.QWEN:
        raise Invalid("The format qwen is only written: its boxes are no longer in the images' pixels.")
    sets, problems = [], []
    folders: defaultdict[tuple[PurePosixPath, str], dict[SourceFile, Format | Invalid | None]]
    folders = defaultdict(dict)
    names = {str(file.name).lower() for file in files}
    for file in files:
        suffix = file.name.suffix.lower()
        try:
            refuse_large(file.path.stat().st_size)
            if _is_companion(file) or (suffix in _PICKLES and f"{file.stem}.json".lower() in names):
                continue
            if suffix in _PICKLES:
                raise Invalid("A pickle can run code, so it is never loaded. Save the same list as JSON.")
            if suffix in _JSON:
                sets.append(LabelSet(file.name, _of_json(file), [file]))
            elif suffix == ".xml" and _root(file) == "annotations":
                sets.append(LabelSet(file.name, Format.CVAT, [file]))
            elif suffix == ".xml":
                folders[file.name.parent, suffix][file] = Format.VOC
            elif isinstance(found := _of_text(file), Invalid) and sentence_list.header(file):
                sets.append(LabelSet(file.name, None, [file]))
            else:
                folders[file.name.parent, ".txt"][file] = found
        except (ReaError, OSError, UnicodeError) as error:
            problems.append(Problem(str(file.name), reason_of(error)))

    usual = _commonest([*votes.values() for (_, suffix), votes in folders.items() if suffix == ".txt"])
    for (folder, suffix), votes in folders.items():
        faults = {file: vote for file, vote in votes.items() if isinstance(vote, Invalid)}
        found = _commonest([*votes.values()]) or (None if faults else usual or Format.YOLO)
        if stated in _TEXT and suffix == ".txt" and (usual is None or found is None):
            found = stated
        if found:
            name = folder if len(votes) > 1 else next(iter(votes)).name
            sets.append(LabelSet(name, found, list(votes)))
        else:
            problems += [Problem(str(file.name), str(fault)) for file, fault in faults.items()]

    has_refs = {s.folder for s in sets if s.format in {Format.REFCOCO, Format.GREFCOCO}}
    if stated != Format.COCO:
        sets = [s for s in sets if not (s.name.name.lower() == refcoco.INSTANCES and s.folder in has_refs)]
    return (_only(stated, sets, problems) if stated else sets), problems


def _only(stated: Format, sets: Sequence[LabelSet], problems: list[Problem]) -> list[LabelSet]:
    kin = next((formats for formats in _KIN if stated in formats), {stated})
    chosen = [s for s in sets if s.format == stated] or [s for s in sets if s.format in kin]
    if not chosen:
        problems += [
            Problem(str(s.name), f"It is {s.format or 'a list of sentences'}, not {stated}.") for s in sets
        ]
    # Only an oriented box and a polygon of four points look alike, and need the user's word.
    return [LabelSet(s.name, stated if stated in _TEXT else s.format, s.files) for s in chosen]


def _is_companion(file: SourceFile) -> bool:
    """A list of classes or of a split's images, which a reader looks up by itself."""
    name = file.name.name
    if yolo.CLASS_LISTS.fullmatch(name) or _NOT_LABELS.fullmatch(name) or "ImageSets" in file.name.parts:
        return not (name.lower().endswith(".txt") and isinstance(_of_text(file), Format))
    is_list = name.lower().endswith(".txt") and Split.named(file.name.stem) is not None
    return is_list and isinstance(_of_text(file), Invalid) and not sentence_list.header(file)


def _commonest(votes: Sequence[object]) -> Format | None:
    counts = Counter(vote for vote in votes if isinstance(vote, Format))
    return max(counts, key=counts.__getitem__, default=None)


def _root(file: SourceFile) -> str:
    with file.path.open("rb") as stream:
        tag = re.search(rb"<(\w+)", re.sub(rb"(?s)<!--.*?-->", b"", stream.read(4096).replace(b"\0", b"")))
    return tag[1].decode().lower() if tag else ""


def _of_text(file: SourceFile) -> Format | Invalid | None:
    """None if it is empty."""
    rows = [fields for _, fields in islice(file.rows(), 20)]
    if found := _commonest([*map(_of_row, rows)]):
        # Among polygons, one of four points is no oriented box.
        return Format.YOLO if found == Format.YOLO_OBB and max(map(len, rows)) > 10 else found
    if rows and all(map(is_number, rows[0])):
        return Invalid(f"Its lines of {len(rows[0])} numbers fit no format for certain. Name the format.")
    return Invalid("It is in none of the label formats that can be read.") if rows else None


def _of_row(fields: Sequence[str]) -> Format | None:
    numeric = [*map(is_number, fields)]
    if fields[0].lower().startswith(dota.HEADERS) or (
        len(fields) > 8 and numeric[:9] == [True] * 8 + [False]
    ):
        return Format.DOTA
    if not all(numeric) or len(fields) < 5 or max(map(len, fields)) > 30:
        return None
    are_shares = all(abs(float(field.replace(",", "."))) <= 2 for field in fields[1:])
    match len(fields):
        case 8 if not are_shares or fields[4] in {"0", "1"}:
            return Format.VISDRONE
        case 6 if not are_shares and fields[4] in {"0", "1"}:
            return Format.VISDRONE
        case 10 if not are_shares:
            return None  # DOTA with numbered classes, or VisDrone's videos, or scored YOLO-OBB in pixels.
        case 9 | 10:
            return Format.YOLO_OBB
    return Format.YOLO if are_shares or len(fields) < 7 else None


def _of_json(file: SourceFile) -> Format:
    with file.open() as text:
        start = text.read(4096).lstrip()
    if not start:
        raise Invalid("It is empty.")
    if start.startswith("[") or file.name.suffix.lower() == ".jsonl":
        with closing(json_stream.entries(file)) as entries:
            _, first = next(entries, (0, None))
        return _of_entry(first)
    seen = {}
    with closing(json_stream.members(file)) as members:
        for key, value in members:
            seen[key] = value
            if key in {"features", "geometry"}:
                return Format.GEOJSON
            if key in {"grounding", "detection", "conversations", "messages"}:
                break
            if key == "images" and isinstance(value, Iterator):
                said = [isinstance(image, dict) and "caption" in image for _, image in islice(value, 20)]
                return Format.MDETR if sum(said) > len(said) / 3 else Format.COCO
    return _of_entry(seen)


def _of_entry(entry: object) -> Format:
    match entry:
        case {"data": dict()}:
            return Format.LABEL_STUDIO
        case {"sentences": _, "ann_id": ids}:
            return Format.GREFCOCO if isinstance(ids, list) else Format.REFCOCO
        case {"grounding": _} | {"detection": _}:
            return Format.ODVG
        case {"conversations": _} | {"messages": _}:
            raise Invalid("It holds conversations for Qwen-VL, which are only written.")
        case {"image_id": _, "bbox": _}:
            raise Invalid("It is a list of COCO results, which names no images. Put it in a COCO file.")
        case {"annotation_id": _, "annotator": _}:
            raise Invalid("It is Label Studio's JSON-MIN. Export the project as JSON.")
        case None:
            raise Invalid("It is an empty list.")
    raise Invalid("It is JSON, but in none of the label formats that can be read.")
