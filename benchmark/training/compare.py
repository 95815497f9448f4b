#!/usr/bin/env python3
"""Times training in netc, PyTorch and JAX, on a GPU or the processor, and prints Markdown tables. README.md has the method."""

import argparse
import functools
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nets

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PEERS = {
    "PyTorch": ["torch", "--mode", "eager"],
    "torch.compile": ["torch", "--mode", "compiled"],
    "torch.compile, one graph": ["torch", "--mode", "captured"],
    "JAX": ["jax"],
}
ACCURACY = 0.91
MOST_EPOCHS = 15
# With these, glibc keeps what a peer frees, which spares it page faults on every large tensor.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": "4000000000", "MALLOC_TRIM_THRESHOLD_": "4000000000"}


class Failure(Exception):
    """An engine gave no result. The tables show the gap, and the command fails at the end."""


def run(*command):
    """Returns the JSON on the last line that a command prints."""
    print("+", *command, file=sys.stderr)
    process = subprocess.run(list(map(str, command)), env=os.environ | KEEP_FREED_MEMORY, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise Failure(process.stderr[-2000:])
    return json.loads(process.stdout.splitlines()[-1])


class Comparison:
    def __init__(self, options, folder):
        self.options = options
        self.folder = folder
        self.netc = folder / "netc"
        self.netc_flags = ["--json"] if options.cpu else ["--json", "--gpu", "--precision", options.precision]
        self.peers = [peer for peer in PEERS if re.search(options.peers, peer)]
        self.versions = set()
        self.failed = False
        subprocess.run(["go", "build", "-o", self.netc, "./cmd/netc"], cwd=ROOT, check=True)

    def attempt(self, measure, *arguments):
        try:
            return measure(*arguments)
        except Failure as failure:
            print(failure, file=sys.stderr)
            self.failed = True
            return None

    def run_peer(self, peer, python, net, *flags):
        library, *mode = PEERS[peer]
        device = "cpu" if self.options.cpu else "gpu"
        settings = ["--device", device, "--precision", self.options.precision]
        result = run(python, HERE / "peer.py", library, net.name, *mode, *settings, *flags)
        self.versions.add(result["version"])
        return result

    def variants(self, peer, net):
        """Returns pairs of a Python and flags. PyTorch is tried in each build, and in both layouts of a picture. XLA chooses its own."""
        if peer == "JAX":
            return [(self.options.jax_python, [])]
        layouts = [[], ["--channels-last"]] if len(net.shape) == 3 else [[]]
        return itertools.product(self.options.torch_python or [sys.executable], layouts)

    def trainable_source(self, net):
        """Copies a net, with what it imports, and gives it the loss and the optimiser that the peers have."""
        for sources in {net.folder, nets.RESNET18.folder}:
            (self.folder / sources).mkdir(parents=True, exist_ok=True)
            for source in (ROOT / sources).glob("*.net"):
                shutil.copy(source, self.folder / sources)
        path = self.folder / net.folder / f"{net.name}.net"
        body = re.sub(r"(?m)^\t(target|loss|train) .*\n", "", path.read_text()).rstrip().removesuffix("}")
        target, loss = (f"class({net.classes})", "cross_entropy") if net.classes else (list(net.shape), "mse")
        path.write_text(f"{body}\ttarget label {target}\n\tloss {loss}({net.result}, label)\n\ttrain adam(rate: {nets.RATE})\n}}\n")
        return path

    def time_steps(self, net):
        """Returns the seconds of a step in netc, then in each peer."""
        source = self.trainable_source(net)
        batch = ["--batch", self.options.batch or net.batch]
        round_trip = ["--round-trip"] if self.options.round_trip else []
        parameters = run(self.netc, "info", source, "--json")["parameters"]

        def in_netc():
            return run(self.netc, "bench", source, "--train", *batch, *self.netc_flags)["seconds"]

        def in_peer(peer):
            results = [self.run_peer(peer, python, net, *batch, *round_trip, *layout) for python, layout in self.variants(peer, net)]
            if results[0]["parameters"] != parameters:
                raise Failure(f"{net.name} has {results[0]['parameters']} parameters in {peer}, but {parameters} in netc")
            return min(result["seconds"] for result in results)

        return [self.attempt(in_netc), *(self.attempt(in_peer, peer) for peer in self.peers)]

    def time_fashion(self):
        """Returns the seconds and the epochs that netc needs, then those of each peer."""
        images, labels, test_images, test_labels = (self.options.fashion / name for name in nets.FASHION_FILES)
        data = ["--data", f"image={images}", "--data", f"label={labels}", "--test", f"image={test_images}", "--test", f"label={test_labels}"]

        def in_netc(epochs):
            flags = ["--epochs", epochs, "--out", self.folder / "fashion.safetensors", *self.netc_flags]
            return run(self.netc, "train", ROOT / "examples/fashion/conv.net", *data, *flags)["kept"]["test_accuracy"]

        def in_peer(peer, python, layout, epochs):
            flags = ["--batch", nets.FASHION.batch, "--data", self.options.fashion, "--epochs", epochs, *layout]
            return self.run_peer(peer, python, nets.FASHION, *flags)["accuracy"]

        def in_best_variant(peer):
            return min(time_to_accuracy(functools.partial(in_peer, peer, *variant)) for variant in self.variants(peer, nets.FASHION))

        return [self.attempt(time_to_accuracy, in_netc), *(self.attempt(in_best_variant, peer) for peer in self.peers)]


def time_to_accuracy(train):
    """Times whole processes, of ever more epochs, up to the first that is accurate enough."""
    train(1)  # fills the caches of compiled code
    for epochs in range(1, MOST_EPOCHS + 1):
        start = time.perf_counter()
        if train(epochs) >= ACCURACY:
            return time.perf_counter() - start, epochs
    raise Failure(f"the accuracy is still under {ACCURACY:.0%} after {MOST_EPOCHS} epochs")


def speedup(seconds):
    """Returns the fastest peer's time over netc's, or None if any is missing."""
    return None if None in seconds else min(seconds[1:]) / seconds[0]


def spell(value, pattern):
    return "failed" if value is None else pattern.format(value)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells):
    print_row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def report_steps(comparison, chosen):
    print_head("A step, in µs", "Batch", "netc", *comparison.peers, "Speed-up")
    speedups = {}
    for net in chosen:
        seconds = comparison.time_steps(net)
        speedups[net.name] = speedup(seconds)
        times = [spell(each and each * 1e6, "{:,.0f}") for each in seconds]
        print_row(net.name, comparison.options.batch or net.batch, *times, spell(speedups[net.name], "{:.2f}×"))
    print()
    small = [speedups.get(net.name) for net in nets.SMALL]
    if None not in small:
        mean = statistics.geometric_mean(small)
        print(f"The speed-up is over the fastest peer. On the ten small nets, its geometric mean is {mean:.2f}× and its least {min(small):.2f}×.")


def report_fashion(comparison):
    results = comparison.time_fashion()
    print()
    print_head(f"Fashion-MNIST to {ACCURACY:.0%}", "Seconds", "Epochs")
    for engine, result in zip(["netc", *comparison.peers], results):
        print_row(engine, spell(result, "{0[0]:.1f}"), spell(result, "{0[1]}"))
    print()


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--precision", choices=["float32", "tf32", "bfloat16"], default="float32")
    parser.add_argument("--nets", metavar="REGEXP", help="only the nets whose names match")
    parser.add_argument("--peers", metavar="REGEXP", help="only the peers whose names match")
    parser.add_argument("--batch", type=int, help="the batch of every timed step, instead of each net's own")
    parser.add_argument("--round-trip", action="store_true", help="the peers too copy each batch, and wait for its loss")
    parser.add_argument("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist", metavar="FOLDER")
    parser.add_argument("--torch-python", action="append", metavar="PYTHON", help="may be repeated, and the fastest build counts")
    parser.add_argument("--jax-python", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--cpu", action="store_true", help="train on the cores that this process may use")
    options = parser.parse_args()
    # On a processor, the large nets and torch.compile take many minutes.
    if options.nets is None:
        options.nets = "|".join(f"^{net.name}$" for net in nets.SMALL) if options.cpu else ""
    if options.peers is None:
        options.peers = "PyTorch|JAX" if options.cpu else ""
    options.nets = [net for net in nets.BY_NAME.values() if re.search(options.nets, net.name)]
    if not options.nets or not any(re.search(options.peers, peer) for peer in PEERS):
        parser.error(f"choose at least one net of {list(nets.BY_NAME)}, and one peer of {list(PEERS)}")
    if nets.FASHION in options.nets and not all((options.fashion / name).exists() for name in nets.FASHION_FILES):
        parser.error(f"{options.fashion} lacks the four files of Fashion-MNIST; name their folder with --fashion")
    if options.cpu and options.precision != "float32":
        parser.error("on the processor, netc trains only in float32")
    if not options.cpu and not shutil.which("nvidia-smi"):
        parser.error("nvidia-smi was not found, so NVIDIA's driver is not installed")
    return options


def describe_device(options):
    if options.cpu:
        processor = re.search(r"model name\s*: (.*)|$", Path("/proc/cpuinfo").read_text())[1] or "the processor"
        cores = len(os.sched_getaffinity(0))
        return f"{'one core' if cores == 1 else f'{cores} cores'} of {processor}"
    describe_card = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    return subprocess.check_output(describe_card, text=True).strip()


def main():
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(options, Path(folder))
        stepped = [net for net in options.nets if net is not nets.FASHION]
        if stepped:
            report_steps(comparison, stepped)
        if nets.FASHION in options.nets:
            report_fashion(comparison)
    print(f"Measured in {options.precision} on {describe_device(options)}, with {', '.join(sorted(comparison.versions))}.")
    sys.exit(comparison.failed)


main()
