"""Trains the labeller on a CPU, and resumes from WORK/checkpoint.pt if there is one.

    python -m training.labeller.train WORK

Each core has a process of its own, and all update the same weights without waiting for each other
(Recht et al. 2011). So a busy core holds no other up, and no two runs give the same bytes.
"""

import argparse
import multiprocessing.connection
import os
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import polars as pl
import torch

from framekg.lexicon.packaged import table
from framekg.numerics import positions, unit_rows
from training.labeller import examples
from training.labeller.losses import Losses, summary
from training.labeller.network import DROPPED, Arguer, Reader

BASE, LAYERS = "sentence-transformers/all-MiniLM-L12-v2", 12
BATCH_PIECES, ENCODER_RATE, HEAD_RATE, WARM_UP = 1100, 1.8e-4, 9e-4, 200
# How often a source is seen in a pass: early, and in the last passes, which lean to running text.
MIXTURE = {
    "text": (2.5, 3),
    "example": (1, 0.4),
    "rewritten": (0.6, 0.4),
    "borrowed": (0.6, 0.4),
    "definition": (1, 0.7),
    "propbank": (0.7, 0.4),
    "semcor": (0.5, 0.25),
    "wordnet": (1, 0.6),
}
LATE, WITH_ALL_LAYERS, _SAVE_EVERY = 0.75, 3600, 400


def frame_meanings(work):
    """(frames, 256): each frame's definition and name, and the definitions of its units."""
    glosses, units = pl.read_parquet(work / "glosses.parquet"), table("units")
    frames = table("frames")["frame"]

    def vectors(kind, names):
        rows = glosses.filter(kind=kind)
        return rows["vector"].to_numpy()[positions(names, rows["name"])]

    of_units = np.zeros((len(frames), 768), np.float32)
    np.add.at(
        of_units, positions(units["frame"], frames), vectors("unit", units["id"].cast(pl.String))
    )
    summed = vectors("frame", frames) + vectors("name", frames) + unit_rows(of_units)
    left, sizes, _ = np.linalg.svd(summed - summed.mean(0), full_matrices=False)
    return unit_rows(left[:, :256] * sizes[:256])


def networks(work, base=BASE):
    torch.manual_seed(0)
    return torch.nn.ModuleList([Reader(base, LAYERS, frame_meanings(work)), Arguer()])


def optimiser_of(model):
    """Lower layers learn more slowly. The state is made at once, so that processes can share it."""
    groups = defaultdict(list)
    for name, values in model.named_parameters():
        rate = HEAD_RATE
        if name.startswith("0.layers."):
            rate = ENCODER_RATE * 0.92 ** (LAYERS - 1 - int(name.split(".")[2]))
        elif name.startswith(("0.places", "0.norm")):
            rate = ENCODER_RATE * 0.92**LAYERS
        if values.requires_grad:
            groups[rate, 0.05 * (values.dim() > 1)].append(values)
    optimiser = torch.optim.AdamW(
        [
            {"params": values, "peak": rate, "weight_decay": decay}
            for (rate, decay), values in groups.items()
        ],
        betas=(0.9, 0.99),
        fused=True,
    )
    for values in (one for group in groups.values() for one in group):
        moments = {name: torch.zeros_like(values) for name in ("exp_avg", "exp_avg_sq")}
        optimiser.state[values] = {"step": torch.zeros(()), **moments}
    return optimiser


def size_of(data, example):
    return int(data.inputs.offset[example.end] - data.inputs.offset[example.start]) + 2


def batched(data, chosen):
    """Sentences of like length together. A length has one batch size, since oneDNN compiles code
    for each shape."""
    batch = []
    for one in sorted(chosen, key=lambda one: size_of(data, one)):
        batch.append(one)
        if len(batch) * size_of(data, one) >= BATCH_PIECES:
            yield batch
            batch = []
    yield from filter(None, [batch])


def schedule(data, steps):
    """The same batches in every run. A source that is seen in part goes on where it stopped."""
    rng, batches, pools, waiting = random.Random(0), [], defaultdict(list), defaultdict(list)
    for one in data.examples:
        pools[one.source].append(one)
    while len(batches) < steps:
        chosen = []
        for source, shares in MIXTURE.items():
            for _ in range(int(len(pools[source]) * shares[len(batches) > LATE * steps] / 8)):
                waiting[source] = waiting[source] or rng.sample(pools[source], len(pools[source]))
                chosen.append(waiting[source].pop())
        rng.shuffle(chosen)
        part = list(batched(data, chosen))
        batches += rng.sample(part, len(part))
    return batches[:steps]


def check(model, losses, data):
    model.eval()
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        dev = batched(data, [one for one in data.examples if one.source == "dev"])
        seen = sum((losses(batch)[1] for batch in dev), Counter())
    model.train()
    return summary(seen)


def work_through(batches, next_step, model, optimiser, losses, path):
    random.seed(os.getpid())
    seen, began = Counter(), time.time()
    while True:
        with next_step.get_lock():
            step = next_step.value = next_step.value + 1
        if step > len(batches):
            return
        model[0].dropped = DROPPED if step > WITH_ALL_LAYERS else ()
        with torch.autocast("cpu", torch.bfloat16):
            loss, counted = losses(batches[step - 1])
        loss.backward()
        seen += counted
        norm = torch.nn.utils.get_total_norm(
            [one.grad for one in model.parameters() if one.grad is not None]
        )
        optimiser.grad_scale = norm  # the fused step divides by it
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(
                step / WARM_UP, 1, 1.3 * (1 - step / len(batches)) + 0.005
            )
        if norm.isfinite():
            optimiser.step()
        optimiser.zero_grad()
        if step % _SAVE_EVERY == 0 or step == len(batches):
            state = {"step": step, "model": model.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(state, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            dev = check(model, losses, losses.data)
            print(
                f"{step} {time.time() - began:.0f}s train: {summary(seen)}; dev: {dev}", flush=True
            )
            seen.clear()


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("work", type=Path)
    options.add_argument("--steps", type=int, default=12_400)
    options.add_argument("--jobs", type=int, default=os.cpu_count())
    options.add_argument("--base", default=BASE)
    options.add_argument("--checkpoint", default="checkpoint.pt")
    args = options.parse_args()
    torch.set_num_threads(1)
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8000")  # 3 GB for each worker
    data, model = examples.load(args.work), networks(args.work, args.base).train()
    optimiser, path, step = optimiser_of(model), args.work / args.checkpoint, 0
    if path.exists():
        state = torch.load(path)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        step = state["step"]
    model.share_memory()
    for moments in optimiser.state.values():
        for values in moments.values():
            values.share_memory_()
    context = multiprocessing.get_context("fork")
    job = (
        schedule(data, args.steps),
        context.Value("i", step),
        model,
        optimiser,
        Losses(*model, data),
        path,
    )
    workers = [
        context.Process(target=work_through, args=job, daemon=True) for _ in range(args.jobs)
    ]
    for worker in workers:
        worker.start()
    while running := [worker.sentinel for worker in workers if worker.is_alive()]:
        multiprocessing.connection.wait(running)
        if any(worker.exitcode for worker in workers):
            raise SystemExit("A worker died, perhaps for lack of memory. Run this again to resume.")


if __name__ == "__main__":
    main()
