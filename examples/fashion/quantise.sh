#!/bin/bash
# Trains both nets, rounds them to each type, and prints a Markdown table of sizes and accuracies. It needs netc on the PATH.
# Its argument is the folder of Fashion-MNIST's four files.
set -euo pipefail

data=${1:-/usr/share/datasets/fashion-mnist}
train=(--data "image=$data/train-images-idx3-ubyte.gz" --data "label=$data/train-labels-idx1-ubyte.gz")
test=(--data "image=$data/t10k-images-idx3-ubyte.gz" --data "label=$data/t10k-labels-idx1-ubyte.gz")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# accuracy NET WEIGHTS
accuracy() { netc eval "$1" --weights "$2" "${test[@]}" | sed -n '1s/.*accuracy //p'; }

echo '| Net | Weights | Size | Accuracy | After two more epochs |'
echo '|---|---|--:|--:|--:|'
for name in dense conv; do
	net=$(dirname "$0")/$name.net
	floats=$work/$name.safetensors
	netc train "$net" "${train[@]}" --out "$floats" >&2
	for type in float32 int8 int4 ternary binary; do
		rounded=$work/$name-$type.safetensors
		tuned=$work/$name-$type-tuned.safetensors
		netc quantize "$net" --weights "$floats" --to $type "${train[@]}" --out "$rounded" >&2
		netc train "$net" --from "$rounded" --epochs 2 "${train[@]}" --out "$tuned" >&2
		kilobytes=$((($(wc -c <"$rounded") + 500) / 1000))
		before=$(accuracy "$net" "$rounded")
		after=$(accuracy "$net" "$tuned")
		echo "| \`$name.net\` | \`$type\` | $kilobytes kB | $before | $after |"
	done
done
