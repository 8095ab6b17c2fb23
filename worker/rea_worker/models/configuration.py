"""Reads a `transformers` model's configuration from its folder alone."""

from pathlib import Path

from transformers import AutoConfig, PreTrainedConfig


def read_configuration(folder: Path) -> PreTrainedConfig:
    """`AutoConfig` offers to run the folder's code, and asks the hub about a tuned DETR's backbone."""
    fields, _ = PreTrainedConfig.get_config_dict(folder)
    if "model_type" not in fields:
        raise ValueError("It has no config.json with a model_type.")
    if (
        fields.get("use_timm_backbone")
        and fields.get("backbone_kwargs")
        and not fields.get("backbone_config")
    ):
        timm = {"model_type": "timm_backbone", "backbone": fields["backbone"]}
        fields["backbone_config"] = timm | fields["backbone_kwargs"]
    return AutoConfig.for_model(**fields)
