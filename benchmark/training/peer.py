"""Runs one net on one peer, and prints the result as JSON. compare.py starts it."""

import argparse
import gzip
import importlib
import json
import math
import statistics
import time
from pathlib import Path

import numpy

import nets


def time_step(trainer, net, batch, round_trip):
    random = numpy.random.default_rng(1)
    inputs = random.standard_normal((batch, *net.shape), numpy.float32)
    targets = random.integers(net.classes, size=batch) if net.classes else inputs.copy()
    resident = trainer.put(inputs), trainer.put(targets)

    def step():
        if round_trip:
            return float(trainer.step(trainer.put(inputs), trainer.put(targets)))
        return trainer.step(*resident)

    def mean_seconds(steps):
        start = time.perf_counter()
        for _ in range(steps):
            loss = step()
        if not math.isfinite(float(loss)):  # this waits for the device
            raise ArithmeticError("the loss is not finite")
        return (time.perf_counter() - start) / steps

    mean_seconds(5)  # compiles, and records graphs
    steps_per_round = math.ceil(0.1 / mean_seconds(2))
    return {"seconds": statistics.median(mean_seconds(steps_per_round) for _ in range(7)), "parameters": trainer.parameters}


def read_idx(path):
    data = gzip.decompress(path.read_bytes())
    rank = data[3]
    values = numpy.frombuffer(data, numpy.uint8, offset=4 + 4 * rank).reshape(numpy.frombuffer(data, ">u4", rank, offset=4))
    return values.astype(numpy.int64) if rank == 1 else values[:, None] / numpy.float32(255)


def train(trainer, batch, folder, epochs):
    images, labels, test_images, test_labels = (trainer.put(read_idx(folder / name)) for name in nets.FASHION_FILES)
    random = numpy.random.default_rng(1)
    for _ in range(epochs):
        order = trainer.put(random.permutation(len(images)))
        shuffled_images, shuffled_labels = images[order], labels[order]
        for start in range(0, len(images) - batch + 1, batch):
            trainer.step(shuffled_images[start : start + batch], shuffled_labels[start : start + batch])
    right = trainer.predict(test_images).argmax(1) == test_labels
    return {"accuracy": int(right.sum()) / len(right)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["torch", "jax"])
    parser.add_argument("net", choices=nets.BY_NAME)
    parser.add_argument("--device", choices=["gpu", "cpu"], required=True)
    parser.add_argument("--precision", required=True)
    parser.add_argument("--batch", type=int, required=True)
    parser.add_argument("--mode", choices=["eager", "compiled", "captured"], default="eager")
    parser.add_argument("--channels-last", action="store_true")
    parser.add_argument("--round-trip", action="store_true")
    parser.add_argument("--data", type=Path, help="train on Fashion-MNIST in this folder, and do not time a step")
    parser.add_argument("--epochs", type=int)
    options = parser.parse_args()

    net = nets.BY_NAME[options.net]
    peer = importlib.import_module(f"{options.peer}_peer")
    trainer = peer.Trainer(net, options)
    if options.data:
        result = train(trainer, options.batch, options.data, options.epochs)
    else:
        result = time_step(trainer, net, options.batch, options.round_trip)
    print(json.dumps({**result, "version": peer.VERSION}))


main()
