"""dsp/src/live/network.rs: how long ago the present note began, and on what pitch it will settle."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from networks import FIRST_DEVIATION, LATER_DEVIATION, TAPS, Batch, ConvLayer, Output, convolve

DILATIONS = (1, 2, 4, 8, 14, 2, 1)
CLASSES = ("rest", *(f"age_{index}" for index in range(9)))
MIXTURE = ("near_share", "near_shift", "near_scale", "far_share", "far_shift", "far_scale")

# In semitones: the least scale of each distribution, and the scale that an output of 0 adds to it.
LEAST_SCALE = 0.04
USUAL_SCALES = (0.1, 0.4)

# In semitones: the range over which a note's pitch is spread where the measured one says nothing of it.
UNKNOWN_RANGE = 24.0


def log_density(mixture: Tensor, shifts: Tensor) -> Tensor:
    """Of two logistic distributions and a uniform one."""
    share, mean, log_scale = mixture.unflatten(-1, (2, 3)).unbind(-1)
    scale = LEAST_SCALE + torch.tensor(USUAL_SCALES) * log_scale.exp()
    deviations = ((shifts.unsqueeze(-1) - mean) / scale).abs()
    logistic = -deviations - 2 * functional.softplus(-deviations) - scale.log()
    densities = functional.pad(logistic, (0, 1), value=-math.log(UNKNOWN_RANGE))
    return (functional.pad(share, (0, 1)).log_softmax(dim=-1) + densities).logsumexp(dim=-1)


class LiveNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        deviations = [FIRST_DEVIATION] + [LATER_DEVIATION] * (len(DILATIONS) - 1)
        self.layers = nn.ModuleList(ConvLayer(deviation) for deviation in deviations)
        for name in CLASSES + MIXTURE:
            self.add_module(name, Output())

    def forward(self, batch: Batch) -> Tensor:
        states = batch["features"]
        for index, (layer, dilation) in enumerate(zip(self.layers, DILATIONS)):
            past = functional.pad(states, (0, 0, (TAPS - 1) * dilation, 0))
            rectified = convolve(past, layer.weight, layer.bias, dilation).relu()
            states = rectified if index == 0 else states + rectified
        weights = torch.stack([self.get_parameter(f"{name}.weight") for name in CLASSES + MIXTURE], dim=1)
        logits, mixture = (states @ weights).split([len(CLASSES), len(MIXTURE)], dim=-1)
        age_loss = functional.cross_entropy(
            logits.flatten(end_dim=1), batch["ages"].flatten(), reduction="none"
        )
        pitch_loss = -log_density(mixture, batch["shifts"])
        return (batch["age_weights"].flatten() * age_loss).mean() + (
            batch["pitch_weights"] * pitch_loss
        ).mean()
