"""humroll's networks, as dsp/src/inference runs them. Each one's forward pass gives its loss on a batch.

A kernel's axes are tap, input and output channel, as in the weights files.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 64
TAPS = 3

# The standard deviation of the weights before training: of those that read features, and of the rest.
FIRST_DEVIATION = 0.1
LATER_DEVIATION = 0.03

Batch = dict[str, Tensor]


def normal(deviation: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(deviation * torch.randn(shape))


class Output(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weight = normal(LATER_DEVIATION, WIDTH)

    def forward(self, states: Tensor) -> Tensor:
        return states @ self.weight


def convolve(frames: Tensor, kernel: Tensor, bias: Tensor, dilation: int) -> Tensor:
    """Over the axes example, frame and channel. The result is shorter by the dilation at either end."""
    # With the channels last, as they already lie, this is PyTorch's quickest convolution on a processor.
    images = frames.unsqueeze(1).permute(0, 3, 1, 2)
    filters = kernel.permute(2, 1, 0).unsqueeze(2)
    return functional.conv2d(images, filters, bias, dilation=(1, dilation)).permute(0, 2, 3, 1).squeeze(1)


class ConvLayer(nn.Module):
    def __init__(self, deviation: float) -> None:
        super().__init__()
        self.weight = normal(deviation, TAPS, WIDTH, WIDTH)
        self.bias = nn.Parameter(torch.zeros(WIDTH))


class NoteNetwork(nn.Module):
    """dsp/src/notes/network.rs: whether a note starts, sounds and has settled, in each frame."""

    DILATIONS = (1, 2, 4, 8, 16, 24, 3, 1)

    def __init__(self) -> None:
        super().__init__()
        deviations = [FIRST_DEVIATION] + [LATER_DEVIATION] * (len(self.DILATIONS) - 1)
        self.layers = nn.ModuleList(ConvLayer(deviation) for deviation in deviations)
        self.onset = Output()
        self.sounding = Output()
        self.settled = Output()

    def forward(self, batch: Batch) -> Tensor:
        states = batch["features"]
        for index, (layer, dilation) in enumerate(zip(self.layers, self.DILATIONS)):
            rectified = convolve(states, layer.weight, layer.bias, dilation).relu()
            states = rectified if index == 0 else states[:, dilation:-dilation] + rectified
        logits = states @ torch.stack([self.onset.weight, self.sounding.weight, self.settled.weight], dim=1)
        losses = functional.binary_cross_entropy_with_logits(
            logits, batch["targets"], batch["weights"], reduction="none"
        )
        return losses.sum(dim=-1).mean()


class GraphInput(nn.Module):
    VECTORS = 2

    def __init__(self) -> None:
        super().__init__()
        self.weight = normal(FIRST_DEVIATION / self.VECTORS, self.VECTORS * WIDTH, WIDTH)
        self.bias = nn.Parameter(torch.zeros(WIDTH))


class GraphLayer(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.contour = normal(LATER_DEVIATION, TAPS, WIDTH, WIDTH)
        self.frame = normal(LATER_DEVIATION / 2, TAPS, WIDTH, WIDTH)
        self.bias = nn.Parameter(torch.zeros(WIDTH))

    def forward(self, states: Tensor, links: Tensor) -> Tensor:
        """`states` has the axes example, frame, candidate and channel. `links` indexes its flattened rows."""
        frames = states.shape[1]
        padded = torch.arange(-self.dilation, frames + self.dilation).clamp(0, frames - 1)
        over_frames = convolve(max_pool(states).index_select(1, padded), self.frame, self.bias, self.dilation)
        rows = states.reshape(-1, WIDTH)
        sums = rows @ self.contour[1]
        sums = sums.addmm_(rows.index_select(0, links[..., 0].flatten()), self.contour[0])
        sums = sums.addmm_(rows.index_select(0, links[..., 1].flatten()), self.contour[2])
        return states + (sums.view_as(states) + over_frames.unsqueeze(2)).relu_()


def max_pool(states: Tensor) -> Tensor:
    """Over each frame's candidates."""
    return functional.max_pool2d(states.permute(0, 3, 1, 2), (1, states.shape[2])).squeeze(3).transpose(1, 2)


class VoiceNetwork(nn.Module):
    """dsp/src/voice/network.rs: which candidate of each frame is a voice, and whether it is accompanied."""

    DILATIONS = (1, 3, 9, 20, 2)
    ACCOMPANIED_WEIGHT = 0.15

    def __init__(self) -> None:
        super().__init__()
        self.input = GraphInput()
        self.layers = nn.ModuleList(GraphLayer(dilation) for dilation in self.DILATIONS)
        self.voice = Output()
        self.accompanied = Output()

    def forward(self, batch: Batch) -> Tensor:
        states = (batch["features"] @ self.input.weight + self.input.bias).relu_()
        examples, frames, candidates, _ = states.shape
        links = batch["links"] + frames * candidates * torch.arange(examples).view(-1, 1, 1, 1)
        for index, layer in enumerate(self.layers):
            states = layer(states, links[:, index])

        # The last class is no voice. Several candidates may be right, and then share the probability.
        log_probabilities = functional.pad(self.voice(states), (0, 1)).log_softmax(dim=-1)
        right = log_probabilities.masked_fill(batch["right"] == 0, -torch.inf).logsumexp(dim=-1)
        accompanied = functional.binary_cross_entropy_with_logits(
            self.accompanied(max_pool(states)), batch["accompanied"].expand(-1, frames)
        )
        return self.ACCOMPANIED_WEIGHT * accompanied - (batch["weights"] * right).mean()


class Dense(nn.Module):
    def __init__(self, inputs: int, *outputs: int, deviation: float = FIRST_DEVIATION) -> None:
        super().__init__()
        self.weight = normal(deviation, inputs, *outputs)
        self.bias = nn.Parameter(torch.zeros(outputs or 1))

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs @ self.weight + self.bias


class ChordClassifier(nn.Module):
    """models/src/notes/classifier.rs: one hidden layer, and one probability."""

    FEATURES: int
    HIDDEN_UNITS = 48

    # Real rooms and players blur every feature, so each gets up to this much noise.
    FEATURE_NOISE = 0.25

    def __init__(self) -> None:
        super().__init__()
        self.hidden = Dense(self.FEATURES, self.HIDDEN_UNITS)
        self.output = Dense(self.HIDDEN_UNITS)

    def forward(self, batch: Batch) -> Tensor:
        noise = torch.empty_like(batch["features"]).uniform_(-self.FEATURE_NOISE, self.FEATURE_NOISE)
        logits = self.output(self.hidden(batch["features"] + noise).relu())
        return functional.binary_cross_entropy_with_logits(logits, batch["target"])


class ChordStarts(ChordClassifier):
    """models/src/notes/candidates.rs: whether a peak of Basic Pitch's onsets is a note."""

    FEATURES = 74


class ChordEnds(ChordClassifier):
    """models/src/notes/ends.rs: whether a note that has lasted up to a frame ends there."""

    FEATURES = 47


class DrumOnsets(nn.Module):
    """dsp/src/drums/networks.rs: whether a peak of the spectral flux is a hit."""

    SIZES = (382, 128, 64, 1)
    DROPOUT = 0.1
    FEATURE_DEVIATION = 0.1

    def __init__(self) -> None:
        super().__init__()
        shapes = zip(self.SIZES, self.SIZES[1:])
        self.layers = nn.ModuleList(Dense(*shape, deviation=LATER_DEVIATION) for shape in shapes)

    def forward(self, batch: Batch) -> Tensor:
        first, second, last = self.layers
        features = batch["features"] + self.FEATURE_DEVIATION * torch.randn_like(batch["features"])
        states = second(functional.dropout(first(features).relu(), self.DROPOUT)).relu()
        return functional.binary_cross_entropy_with_logits(last(states).squeeze(1), batch["target"])


class LiveDrumOnsets(nn.Module):
    """dsp/src/live/drums/networks.rs: whether a peak of the spectral flux is a hit, 20 ms after it."""

    FEATURES = 278
    HIDDEN_UNITS = 96
    DROPOUT = 0.1
    FEATURE_DEVIATION = 0.1

    def __init__(self) -> None:
        super().__init__()
        self.hidden = Dense(self.FEATURES, self.HIDDEN_UNITS, deviation=LATER_DEVIATION)
        self.output = Dense(self.HIDDEN_UNITS)

    def forward(self, batch: Batch) -> Tensor:
        features = batch["features"] + self.FEATURE_DEVIATION * torch.randn_like(batch["features"])
        logits = self.output(functional.dropout(self.hidden(features).relu(), self.DROPOUT))
        return functional.binary_cross_entropy_with_logits(logits, batch["target"])


NETWORKS: dict[str, type[nn.Module]] = {
    "notes": NoteNetwork,
    "voice": VoiceNetwork,
    "chord-starts": ChordStarts,
    "chord-ends": ChordEnds,
    "drum-onsets": DrumOnsets,
    "live-drum-onsets": LiveDrumOnsets,
}
