import json
import re

import numpy as np
import pytest
import transformers
from huggingface_hub import constants, hf_hub_download

from rea.config import Settings, bundled
from rea.errors import Unavailable
from rea_worker.models.hub import Pretrained
from rea_worker.models.scs import design
from rea_worker.models.scs.weights import Recipe, Scs
from rea_worker.models.stock import StockModels
from rea_worker.shelf import Shelf
from tests.conftest import one_stack
from tests.support.services import free_port
from tests.support.words import write_text_encoder


@pytest.fixture(scope="module")
def tuned_detr(tmp_path_factory):
    """A fine-tuned DETR as transformers 4 saved it, about whose backbone transformers 5 asks the hub."""
    folder = write_text_encoder(tmp_path_factory.mktemp("detr"))
    timm = {"backbone": "test_resnet", "out_indices": [1, 2, 3, 4]}
    small = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
    config = transformers.DetrConfig(
        backbone_config=timm | {"model_type": "timm_backbone"}, d_model=32, id2label={0: "car"}, **small
    )
    transformers.DetrForObjectDetection(config).save_pretrained(folder)
    transformers.DetrImageProcessor().save_pretrained(folder)
    older = {"backbone_config": None, "backbone": timm.pop("backbone"), "use_timm_backbone": True}
    older["backbone_kwargs"] = timm | {"in_chans": 3}
    (folder / "config.json").write_text(json.dumps(config.to_dict() | older))
    (folder / "tokenizer_config.json").write_text("{}")
    (folder / "modeling.py").write_text("")
    return folder


def test_after_one_command_the_hub_is_never_asked_again(hub, rea, tuned_detr):
    hub.folders |= {model.name: tuned_detr for model in Pretrained.all(Settings())}
    for file in ("config.json", "model.safetensors"):  # Another program has read only these.
        hf_hub_download(Settings().detector, file)
    constants.HF_HUB_ETAG_TIMEOUT = 1_500_000_000

    assert len(rea("fetch").splitlines()) == 6
    assert not [path for path in hub.requests if path.endswith(".py")]
    hub.requests.clear()

    rea("fetch")
    found = StockModels(Settings()).detector.detect(np.zeros((64, 64, 3), np.uint8), ["car"])
    assert found.scores.shape == (100, 1)
    assert hub.requests == []


def test_a_failed_download_says_what_to_do(hub, tmp_path, monkeypatch):
    (pickled := tmp_path / "pickled").mkdir()
    (pickled / "pytorch_model.bin").touch()
    hub.folders["old/model"] = pickled

    for name, said in {
        "old/model": "has no safetensors weights",
        "mis/spelt": "REA_NAMER is mis/spelt, which is no folder here and no public model",
        "/no/such/folder": "neither a path nor a model's name",
    }.items():
        with pytest.raises(Unavailable, match=said):
            _ = StockModels(Settings(namer=name)).namer
    monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(
        Unavailable, match=r"Could not download the model google/siglip.*`rea fetch`.*REA_NAMER"
    ):
        _ = StockModels(Settings()).namer


@one_stack
def test_a_broken_folder_is_named_with_its_setting(installation, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("cut short")
    stock = StockModels(Settings(detector=str(tmp_path), backbone=str(tmp_path)))

    for variable, load in {
        "REA_DETECTOR": lambda: stock.detector,
        "REA_BACKBONE": stock.new_backbone,
        "REA_TEXT_ENCODER": lambda: Scs.new(
            Recipe(design.SMALL, str(tmp_path), ""), None, Shelf(installation, stock).fetch
        ),
    }.items():
        with pytest.raises(
            Unavailable, match=f"The model in {tmp_path}, which {variable} names, does not load"
        ):
            load()


@one_stack
def test_the_page_may_reach_no_other_host_and_has_a_new_nonce_each_time(connect):
    client = connect()
    pages = [client.get(path) for path in ("/", "/index.html", "/projects/1/pairs")]
    policies = [page.headers["Content-Security-Policy"] for page in pages]
    nonces = [re.search(r"'nonce-([^']+)'", policy)[1] for policy in policies]
    sources = {word for rule in policies[0].split("; ") for word in rule.split()[1:]}

    assert sources == {"'none'", "'self'", "data:", f"'nonce-{nonces[0]}'"}
    assert len(set(nonces)) == 3
    assert all(f'nonce="{nonce}"' in page.text for page, nonce in zip(pages, nonces, strict=True))

    script = next(bundled("frontend/dist").glob("assets/*.js")).name
    assert "immutable" in client.get(f"/assets/{script}").headers["Cache-Control"]
    assert client.get("/assets/gone.js").status_code == 404
