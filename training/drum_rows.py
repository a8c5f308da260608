"""The weights by which dsp/src/drums/rows deals a take's groups of hits to its slots.

A deal gives each slot a set of groups, and its logit is the sum of their scores.
A set is the bits of an index.
"""

from __future__ import annotations

import functools

import torch
from torch import Tensor, nn

from networks import Batch

FEATURES = 23
SETS = 1 << 8

# A group may hold hits of several rows, so no deal need be wholly right. One counts as right by the
# exponential of this times the share of the hits that it puts in their rows. It is so high that all
# groups but the smallest must be in theirs.
SHARPNESS = 60.0

# The loss for each squared weight.
RIDGE = 0.01


class DrumRows(nn.Module):
    """The negative log-likelihood of the right deals."""

    def __init__(self) -> None:
        super().__init__()
        # From zeros, so that the weights owe nothing to a performer who is held out.
        self.weight = nn.Parameter(torch.zeros(FEATURES))
        sets = torch.arange(SETS)
        # Each two sets that share no group.
        self.left, self.right = torch.where((sets.unsqueeze(1) & sets) == 0)

    def forward(self, batch: Batch) -> Tensor:
        """The axes of the features are example, shift, slot, set and feature."""
        scores = (batch["features"] @ self.weight).masked_fill(batch["possible"] == 0, -torch.inf)
        rewarded = scores + SHARPNESS * batch["placed"]
        of_all, of_right = self.logit_of_all_deals(torch.stack([scores, rewarded])).logsumexp(dim=-1)
        return (of_all - of_right).mean() + SHARPNESS + RIDGE * self.weight.square().sum()

    def logit_of_all_deals(self, scores: Tensor) -> Tensor:
        """By the forward algorithm over the last two axes, slot and set, as in posterior.rs."""
        best = scores.detach().amax(dim=-1, keepdim=True)
        # With the examples last, choosing a set copies one whole row.
        *earlier, last = (scores - best).double().exp().flatten(end_dim=-3).permute(1, 2, 0).contiguous()
        # The last slot holds what the others leave, and the order of complements is the reverse.
        odds = (functools.reduce(self.joined, earlier) * last.flip(0)).sum(dim=0)
        return odds.log().view(scores.shape[:-2]) + best.sum(dim=(-2, -1))

    def joined(self, first: Tensor, second: Tensor) -> Tensor:
        """The odds that two slots hold each set between them."""
        products = first.index_select(0, self.left) * second.index_select(0, self.right)
        return torch.zeros_like(first).index_add(0, self.left | self.right, products)
