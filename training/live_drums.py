"""The live drum trigger's embeddings, by regularised linear discriminant analysis.

The tensors are those of dsp/src/live/drums/networks.rs.
"""

from __future__ import annotations

import torch
from torch import Tensor

from discriminants import HALF_WEIGHT_RATIO, UNSEEN_WEIGHT, WITHIN_VARIANCE, Moments, ridged

DIMENSIONS = 32

# Of each embedding. That of the attack has fewer features to fit.
RIDGES = {"attack": 0.3, "body": 1.0}

# The ridge would drown the level, which is one feature beside a hundred, so its decibels are scaled by this.
LEVEL_SCALE = 1.4


def embedding(spectra: Tensor, levels: Tensor, ridge: float) -> Tensor:
    """A row of weights for each feature and for the level, and then each drum's usual point."""
    moments = Moments.of(torch.cat([spectra.float(), LEVEL_SCALE * levels.float().unsqueeze(-1)], dim=-1))
    whitening = torch.linalg.cholesky(ridged(moments.within, ridge)).inverse()
    between = moments.between + UNSEEN_WEIGHT * moments.within
    ratios, directions = torch.linalg.eigh(whitening @ between @ whitening.T)
    emphasis = (ratios / (ratios + HALF_WEIGHT_RATIO)).abs().sqrt()
    weights = (whitening.T @ directions * emphasis)[:, -DIMENSIONS:]
    weights *= (WITHIN_VARIANCE / (weights.T @ moments.within @ weights).trace()).sqrt()
    usual = moments.means @ weights
    weights[-1] *= LEVEL_SCALE
    return torch.cat([weights, usual]).float().contiguous()


def solve(sources: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    (people,) = sources
    return {name: embedding(people[name], people["level"], ridge) for name, ridge in RIDGES.items()}
