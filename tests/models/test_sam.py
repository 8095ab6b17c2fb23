"""Our one way into both kinds of SAM gives what their own packages give."""

import numpy as np
import pytest
import torch
from segment_anything import sam_model_registry

from rea.config import Settings
from rea.errors import Unavailable
from rea_worker.models.device import Device
from rea_worker.models.interfaces import Role
from rea_worker.models.sam.networks import Sam2
from rea_worker.models.sam.predictor import Sam
from rea_worker.models.stock import StockModels
from tests.support import scenes
from tests.support.stand_ins import small_sam2

CPU = Device(torch.device("cpu"), torch.float32)
CLICK = np.array([[[120.0, 380.0]]])


def normalised(pixels):
    return (torch.tensor(pixels) / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
        [0.229, 0.224, 0.225]
    )


@pytest.fixture
def model():
    model = small_sam2().requires_grad_(False)
    # As in the published weights.
    model.shared_image_embedding.load_state_dict(model.prompt_encoder.shared_embedding.state_dict())
    return model


@torch.inference_mode()
def test_sam_2_answers_as_transformers_does(model, tmp_path):
    model.save_pretrained(tmp_path)
    pixels = np.asarray(scenes.picture(size=(448, 448)))
    expected = model(
        normalised(pixels).permute(2, 0, 1)[None], input_points=torch.tensor(CLICK[None] - 0.5).float()
    )

    sam = Sam.load(tmp_path, CPU)
    logits, quality = sam.decode(sam.encode(pixels), CLICK / 448, [Role.ON])

    assert expected.pred_masks.std() > 0.01
    torch.testing.assert_close(
        (logits, quality), (expected.pred_masks[0], expected.iou_scores[0]), atol=1e-3, rtol=1e-3
    )


def test_many_points_give_the_masks_that_it_is_sure_of(model):
    # Sharp edges, and of each point's three masks, the middle one is doubted.
    model.mask_decoder.iou_prediction_head.proj_out.bias[1:] = torch.tensor([5, -5, 5])
    for head in model.mask_decoder.output_hypernetworks_mlps:
        head.proj_out.weight *= 1e5
    pixels = np.asarray(scenes.picture(size=(448, 448)))
    points = np.random.default_rng(0).uniform(0, 448, (40, 2))  # More than it takes at once.
    clicks = torch.tensor(points - 0.5).float()[None, :, None]
    expected = model(normalised(pixels).permute(2, 0, 1)[None], input_points=clicks)

    masks, ratings = Sam(Sam2(model), CPU).at_points(pixels, points)

    sure = torch.nn.functional.interpolate(expected.pred_masks[0, :, ::2], (448, 448), mode="bilinear") > 0
    assert 0.05 < sure.float().mean() < 0.95
    assert (masks != sure.flatten(0, 1).numpy()).mean(axis=(1, 2)).max() < 0.001
    assert ratings == pytest.approx(expected.iou_scores[0, :, ::2].flatten().numpy(), abs=0.02)


@torch.inference_mode()
def test_an_original_checkpoint_loads_and_answers_as_segment_anything_does(tmp_path):
    torch.manual_seed(0)
    model = sam_model_registry["vit_b"]()
    torch.save(model.state_dict(), tmp_path / "sam.pth")
    sam = Sam.load(tmp_path / "sam.pth", CPU)
    features = [torch.randn(1, 256, 64, 64)]
    prompt = model.prompt_encoder((torch.tensor(CLICK - 0.5), torch.ones(1, 1)), None, None)

    expected = model.mask_decoder(features[0], model.prompt_encoder.get_dense_pe(), *prompt, True)

    torch.testing.assert_close(sam.decode(features, CLICK / 1024, [Role.ON]), expected, atol=1e-3, rtol=1e-3)
    assert sam.in_boxes(np.asarray(scenes.picture(size=(224, 224))), np.array([[9, 9, 99, 99]])).shape == (
        1,
        224,
        224,
    )


@pytest.mark.parametrize("content", [{"weight": torch.zeros(1)}, print])
def test_another_file_is_refused_and_runs_no_code(tmp_path, content):
    torch.save(content, tmp_path / "other.pth")
    with pytest.raises(Unavailable, match="REA_SEGMENTER"):
        _ = StockModels(Settings(segmenter=str(tmp_path / "other.pth"))).segmenter
