#!/bin/bash
# compile.sh NET... prints a Markdown table of the time and the peak memory that compiling each net takes.
# It needs netc on the PATH, and GNU time.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
go -C "$work" mod init compile 2>/dev/null

cell() {
	command time -o "$work/used" -f '%e %M' "$@" >&2
	awk '{ printf " %.1f s, %d MB |", $1, $2 * 1.024 / 1000 }' "$work/used"
}

echo '| Net | `netc build` | `go build`, with an empty cache |'
echo '|---|--:|--:|'
for net; do
	name=$(basename "$net" .net)
	printf '| %s |' "$name"
	cell netc build "$net" -o "$work/$name"
	GOCACHE=$work/$name.cache cell go -C "$work" build "./$name"
	echo
done
