"""Muon for the kernels, and Adam for the rest."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor, nn

# The kernels' learning rate beside the others', and their weight decay for each unit of that.
KERNEL_RATE = 2.0
KERNEL_DECAY = 0.15

# How much of any other weight's distance from where it started is taken back, for each unit of learning rate.
WEIGHT_DECAY = 0.03
ADAM_BETAS = (0.9, 0.995)

MOMENTUM = 0.95

# Five rounds of this odd polynomial take nearly any singular value to within a third of 1.
ROUNDS = 5
POLYNOMIAL = (3.4445, -4.775, 2.0315)


def orthogonalised(matrices: Tensor) -> Tensor:
    """A stack of tall matrices, by Newton and Schulz's iteration."""
    linear, cubic, quintic = POLYNOMIAL
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(ROUNDS):
        gram = matrices.mT @ matrices
        matrices = linear * matrices + matrices @ (cubic * gram + quintic * gram @ gram)
    return matrices


class Optimiser:
    """Muon (Jordan and others, 2024) steps a kernel equally far in every direction of its gradient.

    PyTorch's own works in bfloat16, which most processors only emulate.
    """

    def __init__(self, parameters: Iterable[nn.Parameter]) -> None:
        free = [parameter for parameter in parameters if parameter.requires_grad]
        self.kernels = [parameter for parameter in free if parameter.dim() == 3]
        self.others = [parameter for parameter in free if parameter.dim() != 3]
        self.starts = [parameter.detach().clone() for parameter in self.others]
        self.adam = torch.optim.Adam(self.others, betas=ADAM_BETAS, fused=True)
        self.momentum = torch.zeros(())

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for parameter, start in zip(self.others, self.starts):
            parameter.lerp_(start, rate * WEIGHT_DECAY)
        if not self.kernels:
            return
        gradients = torch.stack([kernel.grad.flatten(end_dim=1) for kernel in self.kernels])
        self.momentum = MOMENTUM * self.momentum + gradients
        for kernel, update in zip(self.kernels, orthogonalised(gradients + MOMENTUM * self.momentum)):
            kernel -= KERNEL_RATE * rate * (update.view_as(kernel) + KERNEL_DECAY * kernel)
