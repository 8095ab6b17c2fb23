"""A version's metadata in MLCommons' Croissant 1.0, which data set hubs and loaders read."""

import json
import mimetypes
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

from rea.datasets.choices import ExportOptions
from rea.formats.names import Format
from rea.versions import service
from rea.versions.tables import Version

_CROISSANT = "http://mlcommons.org/croissant/"
_TERMS = (
    *("citeAs", "column", "extract", "field", "fileObject", "fileProperty", "fileSet", "format", "includes"),
    *("isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references", "regex"),
    *(
        "repeated",
        "replace",
        "separator",
        "source",
        "subField",
        "transform",
        "equivalentProperty",
        "samplingRate",
    ),
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": _CROISSANT,
    "rai": f"{_CROISSANT}RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS},
}
_SPDX = re.compile(
    r"(CC0|CC-BY(-NC)?(-SA|-ND)?|ODbL|ODC-By|PDDL|CDLA-(Permissive|Sharing)|Apache)-\d\.\d|MIT"
)
_TYPES = mimetypes.MimeTypes()  # Python's own table, so that every machine writes the same.

# COCO's lists, and the type of each field.
_LISTS: Mapping[str, Mapping[str, str]] = {
    "categories": {"id": "sc:Integer", "name": "sc:Text"},
    "images": {"id": "sc:Integer", "file_name": "sc:Text", "width": "sc:Integer", "height": "sc:Integer"}
    | {"split": "sc:Text", "complete": "sc:Boolean"},
    "annotations": {"id": "sc:Integer", "image_id": "sc:Integer", "category_id": "sc:Integer"}
    | {"bbox": "cr:BoundingBox", "iscrowd": "sc:Integer"},
    "expressions": {
        "id": "sc:Integer",
        "image_id": "sc:Integer",
        "text": "sc:Text",
        "annotation_ids": "sc:Integer",
    },
}
_MOST_LISTED = 20  # Files of one kind. More make a file set, and their checksums are in SHA256SUMS.


def croissant(version: Version, options: ExportOptions, checksums: Mapping[str, str]) -> bytes:
    licence = (
        f"https://spdx.org/licenses/{version.licence}.html" if _SPDX.fullmatch(version.licence) else None
    )
    files, is_coco = _distribution(checksums), options.format == Format.COCO
    if is_coco:  # mlcroissant reads a file into one table, so each list needs an entry of its own.
        [labels] = [file for file in files if file.get("name") == options.codec.file]
        files += [labels | {"@id": f"{name}-file"} for name in _LISTS]
        files.remove(labels)
    document = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": f"{_CROISSANT}1.0",
        "name": version.title,
        "version": version.name,
        "description": version.description
        or f"Aerial images with referring expressions. {service.describe(version)}",
        "license": licence or version.licence,
        "creator": {"@type": "sc:Organization", "name": version.creator},
        "datePublished": f"{version.created_at:%Y-%m-%d}",
        "citeAs": f"{version.creator} ({version.created_at:%Y}). {version.title}, {version.name}.",
        "url": version.url,
        "keywords": ["aerial imagery", "object detection", "referring expressions"],
        "distribution": files,
        "recordSet": _record_sets() if is_coco else None,
    }
    return json.dumps({key: value for key, value in document.items() if value}, indent=2).encode() + b"\n"


def _distribution(checksums: Mapping[str, str]) -> list[dict[str, str]]:
    by_suffix: dict[str, list[str]] = {}
    for name in sorted(checksums):
        by_suffix.setdefault(PurePosixPath(name).suffix, []).append(name)
    entries: list[dict[str, str]] = []
    for suffix, names in by_suffix.items():
        kind = _TYPES.guess_file_type(f"a{suffix}")[0] or "application/octet-stream"
        if len(names) > _MOST_LISTED or kind.startswith("image/"):
            key = f"files-{len(entries) + 1}"
            entries.append(
                {"@type": "cr:FileSet", "@id": key, "encodingFormat": kind, "includes": f"**/*{suffix}"}
            )
        else:
            entries += [
                {"@type": "cr:FileObject", "@id": quote(name), "name": name, "contentUrl": name}
                | {"encodingFormat": kind, "sha256": checksums[name]}
                for name in names
            ]
    return entries


def _record_sets() -> list[dict[str, object]]:
    def field(name: str, key: str, kind: str) -> dict[str, object]:
        source = {"fileObject": {"@id": f"{name}-file"}, "extract": {"jsonPath": f"$.{name}[*].{key}"}}
        is_list = {"repeated": True} if key.endswith("_ids") else {}
        return {"@type": "cr:Field", "@id": f"{name}/{key}", "dataType": kind, "source": source, **is_list}

    return [
        {
            "@type": "cr:RecordSet",
            "@id": name,
            "key": {"@id": f"{name}/id"},
            "field": [field(name, key, kind) for key, kind in fields.items()],
        }
        for name, fields in _LISTS.items()
    ]
