"""Trains one of humroll's networks on examples that `cargo xtask` has written.

It is seeded and uses one thread, so it repeats exactly on one kind of processor.
"""

from __future__ import annotations

import argparse
import sys

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

import discriminants
import live_drums
import networks
from drum_rows import DrumRows
from live_network import LiveNetwork
from networks import Batch
from optimisers import Optimiser

WARM_UP_STEPS = 200
REPORTS = 10

NETWORKS = {**networks.NETWORKS, "live": LiveNetwork, "drum-rows": DrumRows}

# These have a closed form, and take no steps.
SOLVERS = {"drum-timbres": discriminants.solve, "live-drum-timbres": live_drums.solve}


def draw(sources: list[tuple[int, Batch]]) -> Batch:
    """So many random examples of each source."""
    parts = []
    for count, source in sources:
        chosen = torch.randint(len(source["features"]), (count,))
        parts.append({name: field.index_select(0, chosen) for name, field in source.items()})
    return {name: widened(torch.cat([part[name] for part in parts])) for name in parts[0]}


def widened(field: Tensor) -> Tensor:
    return field.float() if field.is_floating_point() else field.long()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=[*NETWORKS, *SOLVERS])
    parser.add_argument("weights", help="the safetensors file to write")
    parser.add_argument("--source", nargs=2, action="append", required=True, metavar=("COUNT", "FILE"))
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--learning-rate", type=float, required=True, help="the highest")
    parser.add_argument("--resume", action="store_true", help="start from the weights in the file")
    parser.add_argument(
        "--only", action="append", metavar="TENSOR", help="keep the other tensors as they are"
    )
    options = parser.parse_args()

    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # The gradients of sure frames would be denormal numbers, which are slow.
    sources = [(int(count), load_file(path)) for count, path in options.source]
    if options.network in SOLVERS:
        save_file(SOLVERS[options.network]([source for _, source in sources]), options.weights)
        return

    network = NETWORKS[options.network]()
    if options.resume:
        network.load_state_dict(load_file(options.weights))
    for name, parameter in network.named_parameters():
        parameter.requires_grad = not options.only or name in options.only
    optimiser = Optimiser(network.parameters())

    recent = []
    for step in range(1, options.steps + 1):
        network.zero_grad()
        loss = network(draw(sources))
        loss.backward()
        optimiser.step(options.learning_rate * (1 - step / options.steps) * min(1, step / WARM_UP_STEPS))
        recent.append(loss.item())
        if len(recent) * REPORTS >= options.steps:
            print(f"step {step}: loss {sum(recent) / len(recent):.4f}", file=sys.stderr)
            recent.clear()
    save_file({name: tensor.contiguous() for name, tensor in network.state_dict().items()}, options.weights)


if __name__ == "__main__":
    main()
