"""Real architectures with tiny random weights, loaded from folders."""

import numpy as np
import pytest
import torch
import transformers

from rea_worker.models.detector import load_detector
from rea_worker.models.device import Device
from tests.support import scenes

CPU = Device(torch.device("cpu"), torch.float32)
PIXELS = np.asarray(scenes.picture(size=(200, 100)))


@pytest.fixture
def detr(tmp_path):
    torch.manual_seed(0)
    backbone = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"]
    )
    layers = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
    config = transformers.DetrConfig(
        backbone_config=backbone, d_model=32, num_queries=5, id2label={0: "Car", 1: "kite"}, **layers
    )
    model = transformers.DetrForObjectDetection(config).eval()
    for name, buffer in model.named_buffers():
        if "normalization" in name:
            buffer.uniform_(0.5, 1.5)
    model.save_pretrained(tmp_path)
    transformers.DetrImageProcessor().save_pretrained(tmp_path)
    return model


def test_a_detector_loads_from_a_folder_and_answers_as_transformers_does(detr, tmp_path):
    processor = transformers.DetrImageProcessor(size={"shortest_edge": 448, "longest_edge": 1333})
    with torch.inference_mode():
        output = detr(**processor(PIXELS.copy(), return_tensors="pt"))
    [expected] = processor.post_process_object_detection(output, threshold=0, target_sizes=[(100, 200)])

    detector = load_detector(tmp_path, CPU)
    found = detector.detect(PIXELS, ["kite"])

    assert detector.labels == ["car", "kite"]
    assert found.bounds == pytest.approx(expected["boxes"].numpy(), abs=0.01)
    assert found.scores[:, 0] == pytest.approx(output.logits[0].softmax(-1)[:, 1].numpy(), abs=1e-4)


def test_a_zero_shot_detector_takes_the_category_names(tmp_path):
    torch.manual_seed(0)
    letters = [f"{letter}{end}" for letter in "tenco." for end in ("", "</w>")]
    vocabulary = {
        token: number for number, token in enumerate(["!", *letters, "<|startoftext|>", "<|endoftext|>"])
    }
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.OwlViTConfig(
        text_config=small | {"vocab_size": len(vocabulary), "bos_token_id": 13, "eos_token_id": 14},
        vision_config=small | {"image_size": 64},
        projection_dim=16,
    )
    transformers.OwlViTForObjectDetection(config).save_pretrained(tmp_path)
    images = transformers.OwlViTImageProcessor(size={"height": 64, "width": 64})
    transformers.OwlViTProcessor(
        images, transformers.CLIPTokenizer(vocab=vocabulary, merges=[])
    ).save_pretrained(tmp_path)

    detector = load_detector(tmp_path, CPU)
    found = detector.detect(PIXELS, ["tent", "cone"])

    assert detector.labels is None
    assert found.scores.shape == (len(found.bounds), 2)
    assert (found.scores > 0).sum(axis=1).tolist() == [1] * len(found.bounds) != []
