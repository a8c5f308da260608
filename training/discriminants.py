"""The drum engine's timbres, by regularised linear discriminant analysis.

Twenty performers are too few for a deeper network: it learns their sounds, and tells new people's
apart less well. The outputs are those of dsp/src/drums/networks.rs.
"""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

EMBEDDING = 96

# The mean squared distance of a hit from its drum's mean, which sets the embedding's scale.
WITHIN_VARIANCE = 10.0

# The share of synthesised drums in the covariances of the embedding.
SYNTHETIC_SHARE = 0.05

# How much the change from teaching a sound to playing it counts, beside the change from hit to hit.
SHIFT_WEIGHT = 0.2

# So few sounds span few directions, and any in which hits vary may tell a new one apart.
UNSEEN_WEIGHT = 0.3

# A direction in which sounds differ by this ratio of variances gets half its weight.
HALF_WEIGHT_RATIO = 0.3

# What is added to each variance, as a multiple of their mean.
EMBEDDING_RIDGE = 1.0
LOGIT_RIDGE = 2.0
MOUTH_RIDGE = 4.0

# People differ far more than drums do, so a stranger's logits deserve less trust.
MOUTH_TEMPERATURE = 2.0

# Drums are told apart by their own logits only when they are clearly no mouth.
MOUTH_BIAS = 2.0


def covariance(deviations: Tensor) -> Tensor:
    rows = deviations.flatten(end_dim=-2)
    return (rows.T @ rows).double() / len(rows)


def ridged(matrix: Tensor, ridge: float) -> Tensor:
    return matrix + ridge * matrix.diagonal().mean() * torch.eye(len(matrix))


@dataclass
class Moments:
    means: Tensor
    """Of each drum."""
    within: Tensor
    """The covariance of one session's hits of a drum."""
    shift: Tensor
    """That of a session's taught sound less its played one."""
    between: Tensor
    """That of a session's drums."""
    total: Tensor
    """That of everybody's hits of a drum."""
    personal: Tensor
    """That of everybody's sounds of a drum, less what each session adds to all its drums."""

    @staticmethod
    def of(features: Tensor) -> Moments:
        """The axes are session, taught or played, drum, hit and feature."""
        hits = features.float()
        sounds = hits.mean(dim=3)
        drums = sounds.mean(dim=1)
        means = drums.mean(dim=0)
        deviations = sounds - means
        return Moments(
            means=means.double(),
            within=covariance(hits - sounds.unsqueeze(3)),
            shift=covariance(sounds[:, 0] - sounds[:, 1]),
            between=covariance(drums - drums.mean(dim=1, keepdim=True)),
            total=covariance(hits - means.unsqueeze(1)),
            personal=covariance(deviations - deviations.mean(dim=2, keepdim=True)),
        )


def classifier(means: Tensor, spread: Tensor, ridge: float = LOGIT_RIDGE) -> tuple[Tensor, Tensor]:
    """The weights and biases of the logits of Gaussians with these means, and this covariance."""
    middle = means.mean(dim=0)
    weights = torch.linalg.solve(ridged(spread, ridge), (means - middle).T)
    return weights, -0.5 * ((means + middle) * weights.T).sum(dim=1)


def embedding(mouths: Moments, kits: Moments) -> tuple[Tensor, Tensor]:
    """The weights and biases of the directions in which one person's sounds differ most surely."""
    within = mouths.within.lerp(kits.within, SYNTHETIC_SHARE)
    shift = mouths.shift.lerp(kits.shift, SYNTHETIC_SHARE)
    between = mouths.between.lerp(kits.between, SYNTHETIC_SHARE)
    whitening = torch.linalg.cholesky(ridged(within + SHIFT_WEIGHT * shift, EMBEDDING_RIDGE)).inverse()
    ratios, directions = torch.linalg.eigh(whitening @ (between + UNSEEN_WEIGHT * within) @ whitening.T)
    weights = (whitening.T @ directions * (ratios / (ratios + HALF_WEIGHT_RATIO)).abs().sqrt())[
        :, -EMBEDDING:
    ]
    weights *= (WITHIN_VARIANCE / (weights.T @ within @ weights).trace()).sqrt()
    return weights, -mouths.means.mean(dim=0) @ weights


def solve(sources: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    """From the examples of people, and those of synthesised drums."""
    mouths, kits = (Moments.of(source["features"]) for source in sources)
    kinds = torch.stack([mouths.means.mean(dim=0), kits.means.mean(dim=0)])
    kind_weights, kind_biases = classifier(kinds, mouths.total + mouths.between)
    # A sound is judged beside the take's others, which have come through the same microphone.
    mouth_spread = mouths.within + mouths.personal + mouths.shift / 4
    outputs = [
        classifier(mouths.means, MOUTH_TEMPERATURE * mouth_spread, MOUTH_RIDGE),
        classifier(kits.means, kits.total),
        (kind_weights.diff(), kind_biases.diff() - MOUTH_BIAS),
        embedding(mouths, kits),
    ]
    weights, biases = (torch.cat(parts, dim=-1).float().contiguous() for parts in zip(*outputs))
    return {"layers.0.weight": weights, "layers.0.bias": biases}
