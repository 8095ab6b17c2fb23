"""Batch norms run as separate passes over every feature map: 40% of DETR's time on a CPU."""

from itertools import pairwise

from torch import nn


def fold_batch_norms(model: nn.Module) -> None:
    """Into the convolutions before them, with their statistics as they now are."""
    for parent in model.modules():
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and type(norm).__name__.endswith("BatchNorm2d"):
                state = norm.state_dict()
                statistics = state["running_mean"], state["running_var"], 1e-5, state["weight"], state["bias"]
                conv.weight, conv.bias = nn.utils.fuse_conv_bn_weights(conv.weight, conv.bias, *statistics)
                setattr(parent, name, nn.Identity())
