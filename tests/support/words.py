"""Stands in for a pretrained text encoder: random vectors. It spells out the words that it lacks."""

from string import ascii_lowercase

import numpy as np
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer

WORDS = """the a of in on at to from car truck red blue left right top bottom upper lower half side
middle centre image picture frame scene edge corner nearest closest
leftmost rightmost topmost uppermost lowest bottommost"""


def write_text_encoder(folder):
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        *WORDS.split(),
        *(f"{p}{c}" for c in ascii_lowercase for p in ("", "##")),
    ]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    vectors = np.random.default_rng(0).standard_normal((len(vocabulary), 32), dtype=np.float32)
    save_file({"embeddings.word_embeddings.weight": vectors}, folder / "model.safetensors")
    return folder
