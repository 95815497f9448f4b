package child

import "math/bits"

// shuffled returns the i'th number of a fixed, random-looking order of those below count. It needs no table, whatever
// the count: a Feistel network permutes the numbers below a power of four, and those that are too large go through again.
// It decides which rows are held out, so with any other order `eval --holdout` would test old weights on their training rows.
func shuffled(i, count int) int {
	const rounds = 8
	half := max((bits.Len(uint(count-1))+1)/2, 2)
	mask := uint64(1)<<half - 1
	for x := uint64(i); ; {
		left, right := x>>half, x&mask
		for round := uint64(1); round <= rounds; round++ {
			left, right = right, left^mix(right+round*0x9e3779b97f4a7c15)&mask
		}
		x = left<<half | right
		if x < uint64(count) {
			return int(x)
		}
	}
}

// mix is the hash at the end of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
