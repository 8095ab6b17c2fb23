"""RefCOCO and gRefCOCO: refs, each some boxes and their sentences, beside COCO's `instances.json`."""

import pickle
import re
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from typing import Any

from msgspec import Struct

from rea.errors import Invalid
from rea.formats import coco, json_stream
from rea.formats.collector import Collector
from rea.formats.entries import Word, as_list, key_of, parsed, stated_split, stated_status
from rea.formats.output import Output
from rea.formats.record import Dataset, ExpressionRecord
from rea.formats.source import LabelSet, Surroundings
from rea.terms import Split, Status

INSTANCES = "instances.json"
_NO_TARGET = -1


class _Sentence(Struct):
    raw: Word | None = None
    sent: Word | None = None
    status: str | None = None


class _Ref(Struct):
    ann_id: list[Word] | Word
    sentences: list[_Sentence]
    split: str | None = None


def collect(labels: LabelSet, around: Surroundings, into: Collector) -> None:
    [refs] = labels.files
    beside = [file for file in around.files_in(labels.folder) if file.name.name.lower() == INSTANCES]
    with into.reading(refs):
        if not beside:
            raise Invalid(f"Its boxes are in {INSTANCES}, which must lie beside it.")
        pages = None
        with into.reading(beside[0]):
            pages = coco.instances(beside[0], into)
        if pages is None:
            return
        for line, raw, page in coco.owned(json_stream.entries(refs), pages, into):
            with into.entry(line):
                ref = parsed(raw, _Ref)
                page.split = Split.strictest([page.split, stated_split(ref.split)])
                keys = [key for key in map(key_of, as_list(ref.ann_id)) if key != str(_NO_TARGET)]
                for said in ref.sentences:
                    text, status = str(said.raw or said.sent or ""), stated_status(said.status)
                    into.expression(page, text, keys, line, status=status)
    for page in into.pages:
        page.is_complete, page.other_path = False, f"images/{page.path}"


def emit_refcoco(dataset: Dataset, out: Output) -> None:
    """`refer.py` reads the pickle, and the JSON beside it is what can be imported safely."""
    with (
        out.open("refcoco/refs(unc).json") as file,
        json_stream.writing_list(file) as refs,
        out.open("refcoco/refs(unc).p") as pickled,
    ):
        pickled.write(pickle.PROTO + b"\x02" + pickle.EMPTY_LIST)
        for ref in _refs(dataset, out, "refcoco"):
            ref |= {"ann_id": ref["ann_id"][0], "category_id": ref["category_id"][0]}
            refs.extend([ref])
            # Each ref's pickle, less its first and last marks, is appended to the one list.
            pickler = pickle.Pickler(buffer := BytesIO(), protocol=2)
            pickler.fast = True  # Else the bytes would depend on which equal strings are one object.
            pickler.dump(ref)
            pickled.write(buffer.getvalue()[2:-1] + pickle.APPEND)
        pickled.write(pickle.STOP)


def emit_grefcoco(dataset: Dataset, out: Output) -> None:
    with out.open("grefcoco/grefs(unc).json") as file, json_stream.writing_list(file) as refs:
        for ref in _refs(dataset, out, "grefcoco"):
            refs.extend([ref | {"no_target": ref["ann_id"] == [_NO_TARGET]}])


def _refs(dataset: Dataset, out: Output, folder: str) -> Iterator[dict[str, Any]]:
    category_ids, ref_ids, sentence_ids = coco.numbered(dataset.categories), count(1), count(1)
    with out.open(f"{folder}/{INSTANCES}") as file:
        for image, image_id, ids in coco.written(dataset, file, with_expressions=False):
            out.add_picture(image, f"images/{image.path}")
            by_targets = defaultdict(list)
            for expression in image.expressions:
                by_targets[*expression.targets,].append(_sentence(next(sentence_ids), expression))
            for targets, sentences in by_targets.items():
                categories = [category_ids[image.regions[place].category] for place in targets]
                yield {
                    "ref_id": next(ref_ids),
                    "ann_id": [ids[place] for place in targets] or [_NO_TARGET],
                    "image_id": image_id,
                    "category_id": categories or [_NO_TARGET],
                    "split": str(image.split or Split.TRAIN),
                    "file_name": image.path,
                    "sent_ids": [sentence["sent_id"] for sentence in sentences],
                    "sentences": sentences,
                }


def _sentence(number: int, expression: ExpressionRecord) -> dict[str, object]:
    tokens = re.findall(r"\w+(?:['-]\w+)*", expression.text.lower())
    entry = {"sent_id": number, "raw": expression.text, "sent": " ".join(tokens), "tokens": tokens}
    return entry | ({"status": "proposed"} if expression.status == Status.PROPOSED else {})
