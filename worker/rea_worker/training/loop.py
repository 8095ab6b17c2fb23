"""The one training loop. Its schedule runs on the clock, so it fits whatever time it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import monotonic

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from rea_worker.models.device import Device

_WARM_UP, _PLATEAU = 0.03, 0.3  # Shares of the time. From the second on, the rate falls in a line to nothing.
_AVERAGED_FROM, _AVERAGED_EVERY, _AVERAGE_DECAY = 0.7, 8, 0.95
_REPORT_SECONDS = 2


@dataclass(frozen=True)
class Learner:
    network: nn.Module
    loss: Callable[[], Tensor]  # Of a fresh batch.
    rates: Mapping[nn.Parameter, float]  # The others stay as they are.


def train(
    learner: Learner,
    device: Device,
    *,
    seconds: float,
    done: float = 0,
    report: Callable[[float, float], None],
) -> int:
    """Gives the number of steps, and leaves the network with its recent average weights.

    The first `done` seconds of the schedule are skipped. `report` hears the seconds and the loss, and may
    raise to stop.
    """
    network, learning = learner.network.train().requires_grad_(False), list(learner.rates)
    for parameter in learning:
        parameter.requires_grad_()
    rates = sorted(set(learner.rates.values()))
    groups = [{"params": [p for p in learning if learner.rates[p] == rate]} for rate in rates]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.03, fused=True)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(_AVERAGE_DECAY), use_buffers=True)
    started, reported, steps, losses = monotonic() - done, done, 0, []
    while (elapsed := monotonic() - started) < seconds:
        share = elapsed / seconds
        pace = min((share - done / seconds) / _WARM_UP + 0.02, 1, (1 - share) / (1 - _PLATEAU))
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * pace
        with device.mixed_precision():
            loss = learner.loss()
        optimiser.zero_grad()
        loss.backward()
        if nn.utils.clip_grad_norm_(learning, 5, foreach=device.place.type != "mps").isfinite():
            optimiser.step()
            losses.append(loss.item())
        if (steps := steps + 1) % _AVERAGED_EVERY == 0 and share > _AVERAGED_FROM:
            average.update_parameters(network)
        if elapsed - reported > _REPORT_SECONDS and losses:
            report(elapsed, sum(losses) / len(losses))
            reported, losses = elapsed, []
    if average.n_averaged > 2 / (1 - _AVERAGE_DECAY):  # Else it is still close to where it began.
        network.load_state_dict(average.module.state_dict())
    network.eval().zero_grad()
    return steps
