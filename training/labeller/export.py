"""Writes the trained networks as ONNX files, with weights and activations as bytes.

    python -m training.labeller.export WORK

Each activation's scale is fixed here, on training sentences. A scale found at run time would make
a sentence's labels depend on the others in its batch.
"""

import argparse
import random
from pathlib import Path

import onnx
import torch
from torch import nn
from transformers import AutoTokenizer

from framekg.labelling import inputs
from training.labeller import examples, train
from training.labeller.losses import Losses
from training.labeller.network import CANDIDATES, WIDTH, Layer

# Processors without VNNI add two products in 16 bits, which full bytes would overflow.
_WEIGHT_LEVELS = 63
_SAMPLE, _SMOOTHING = 600, 0.6


def _like(node, tensor, width):
    sizes = [None] * (tensor.type().dim() - 1)
    return node.setType(tensor.type().with_sizes([*sizes, width]).with_dtype(torch.float32))


class _ByteProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx, values, step, zero, weights, steps, bias):
        levels = (values / step + zero).round().clamp(0, 255) - zero
        return levels @ weights.float() * step * steps + bias

    @staticmethod
    def symbolic(graph, values, step, zero, weights, steps, bias):
        levels = graph.op("QuantizeLinear", values, step, zero)
        none = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat", levels, weights, step, steps, zero, none, bias
        )
        return _like(product, values, weights.type().sizes()[1])


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx, query, key, value, present, layer):
        return layer.attention(torch.cat([query, key, value], -1), present)

    @staticmethod
    def symbolic(graph, query, key, value, present, layer):
        mask = ()
        if present is not None:
            no_bias = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
            mask = (no_bias, graph.op("Cast", present, to_i=onnx.TensorProto.INT32))
        mixed = graph.op(
            "com.microsoft::MultiHeadAttention", query, key, value, *mask, num_heads_i=layer.heads
        )
        return _like(mixed, query, layer.mix.in_features)


class ByteLinear(nn.Module):
    """A few channels are far larger than the rest, so each is first scaled towards them, and its
    weights the other way (Xiao et al. 2023)."""

    def __init__(self, linear, low, high, parts=1):
        super().__init__()
        weight = linear.weight.detach()
        size = torch.maximum(-low, high).clamp(min=1e-2)
        scale = weight.abs().amax(0).clamp(min=1e-3) ** (1 - _SMOOTHING) / size**_SMOOTHING
        low, high = (low * scale).min().clamp(max=0), (high * scale).max()
        steps = (weight / scale).abs().amax(1) / _WEIGHT_LEVELS
        levels = (weight / scale / steps[:, None]).round().to(torch.int8)
        self.scale, self.step = scale, (high - low) / 255
        self.zero = (-low / self.step).round().to(torch.uint8)
        chunks = (one.chunk(parts) for one in (levels, steps, linear.bias.detach()))
        self.parts = [(rows.T.contiguous(), *rest) for rows, *rest in zip(*chunks, strict=True)]

    def forward(self, values):
        scaled = values * self.scale
        found = [_ByteProduct.apply(scaled, self.step, self.zero, *part) for part in self.parts]
        return found if len(found) > 1 else found[0]


class ByteTable(nn.Module):
    def __init__(self, vectors, levels):
        super().__init__()
        steps = vectors.detach().abs().amax(1, keepdim=True) / levels
        self.register_buffer("steps", steps)
        self.register_buffer("levels", (vectors.detach() / steps).round().to(torch.int8))

    def forward(self, rows):
        return self.levels[rows].float() * self.steps[rows]


def _ranges(model, data):
    """The least and the greatest value that each linear layer is given, by channel."""
    seen = {}

    def watch(linear, given):
        low, high = given[0].flatten(0, -2).aminmax(dim=0)
        before = seen.get(linear, (low, high))
        seen[linear] = torch.minimum(low, before[0]), torch.maximum(high, before[1])

    linears = [one for one in model.modules() if isinstance(one, nn.Linear)]
    hooks = [one.register_forward_pre_hook(watch) for one in linears]
    sample = random.Random(0).sample(
        [one for one in data.examples if one.source in train.MIXTURE], _SAMPLE
    )
    losses = Losses(*model, data)
    for batch in train.batched(data, sample):
        losses(batch)
    for hook in hooks:
        hook.remove()
    return seen


def quantise(model, data):
    reader, arguer = model
    ranges = _ranges(model, data)

    def in_bytes(owner, *names, parts=1):
        for name in names:
            linear = getattr(owner, name)
            setattr(owner, name, ByteLinear(linear, *ranges[linear], parts))

    for layer in [one for one in model.modules() if isinstance(one, Layer) and one.mix in ranges]:
        plain = Layer(layer.mix.in_features, 1, layer.heads)
        in_bytes(layer, "attend", parts=3)
        in_bytes(layer, "mix", "widen", "narrow")
        layer.attention = lambda parts, present, plain=plain: _Attention.apply(
            *parts, present, plain
        )
    in_bytes(reader, "word", "sense", "sense_out")
    in_bytes(arguer, "edges", "span")
    frames = nn.Linear(*reversed(reader.frame_vectors().shape))
    frames.weight.data, frames.bias.data = reader.frame_vectors(), torch.zeros(frames.out_features)
    limit = torch.full((frames.in_features,), 6.0)  # its input has a variance of 1
    reader.frames = ByteLinear(frames, -limit, limit)
    reader.pieces = ByteTable(reader.pieces.weight, 31)
    for name in ("frames", "elements"):
        shared = getattr(arguer, name)
        setattr(arguer, name, ByteTable(shared(torch.arange(len(shared.indptr) - 1)), 63))
    arguer.element_vectors = arguer.elements.forward


class Reading(nn.Module):
    def __init__(self, reader):
        super().__init__()
        self.reader = reader

    def forward(self, pieces, first, syntax, row, verb):
        reader = self.reader
        states = reader.encode(pieces)[torch.arange(pieces.shape[0])[:, None], first]
        states = states + reader.syntax(syntax).sum(2)
        verbs = states[row, verb]
        senses = reader.senses(verbs[:, None], torch.arange(2))
        return reader.is_verb(verbs)[:, 0], reader.frames(senses), reader.word(states)


class Arguing(nn.Module):
    def __init__(self, arguer):
        super().__init__()
        self.arguer = arguer

    def forward(self, words, present, verb, relations, phrases, frame):
        states, salience, scores = self.arguer.propose(
            words, present, verb, relations, phrases, frame
        )
        scores, spans = scores.flatten(1).topk(CANDIDATES)
        first = torch.div(spans, words.shape[1], rounding_mode="trunc")
        last = spans - first * words.shape[1]
        named = self.arguer.name(states, salience, verb, first, last, scores, frame)
        probability, element = named.softmax(-1)[..., 1:].max(-1)
        return first, last, element, probability


def _write(module, name, given, outputs):
    """`given` has each input's example and free axes, `outputs` each output's shape."""
    torch.onnx.export(
        module.eval(),
        tuple(example for example, _ in given.values()),
        path := inputs.FOLDER / f"{name}.onnx",
        dynamo=False,
        opset_version=20,
        custom_opsets={"com.microsoft": 1},
        input_names=list(given),
        output_names=list(outputs),
        dynamic_axes={key: dict(enumerate(axes.split())) for key, (_, axes) in given.items()},
    )
    written = onnx.load(path)
    for output, shape in zip(written.graph.output, outputs.values(), strict=True):
        output.CopyFrom(
            onnx.helper.make_tensor_value_info(
                output.name, output.type.tensor_type.elem_type, shape
            )
        )
    del written.graph.value_info[:]
    onnx.save(written, path)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("work", type=Path)
    work = options.parse_args().work
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)
    model = train.networks(work).eval()
    model.load_state_dict(torch.load(work / "checkpoint.pt")["model"])
    frames = len(model[0].meanings)
    quantise(model, examples.load(work))

    def ones(*shape):
        return torch.ones(shape, dtype=torch.long)

    reading = {
        "pieces": (ones(2, 9), "windows pieces"),
        "first": (ones(2, 7), "windows words"),
        "syntax": (ones(2, 7, 3), "windows words"),
        "row": (ones(3), "verbs"),
        "verb": (ones(3), "verbs"),
    }
    read = {
        "is_verb": ["verbs"],
        "frames": ["verbs", 2, frames],
        "words": ["windows", "words", WIDTH],
    }
    _write(Reading(model[0]), "reader", reading, read)
    arguing = {
        "words": (torch.ones(3, 7, WIDTH), "verbs words"),
        "present": (ones(3, 7).bool(), "verbs words"),
        "verb": (ones(3), "verbs"),
        "relations": (ones(3, 7, 8), "verbs words"),
        "phrases": (ones(3, 7, 7), "verbs words words"),
        "frame": (ones(3), "verbs"),
    }
    argued = dict.fromkeys(["first", "last", "element", "probability"], ("verbs", CANDIDATES))
    _write(Arguing(model[1]), "arguer", arguing, argued)
    tokenizer = AutoTokenizer.from_pretrained(train.BASE).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(inputs.FOLDER / "tokenizer.json"), pretty=False)


if __name__ == "__main__":
    main()
