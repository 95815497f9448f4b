package starter

import (
	"hash/fnv"
	"math"
	"math/bits"
)

// distinct estimates how many different values it has been given, in 4 kB and to about 2%. It is a HyperLogLog sketch.
type distinct [1 << bucketBits]uint8

const bucketBits = 12

func (d *distinct) add(value string) {
	h := hashOf(value)
	bucket := h >> (64 - bucketBits)
	rest := h << bucketBits
	d[bucket] = max(d[bucket], uint8(bits.LeadingZeros64(rest)+1))
}

func (d *distinct) count() int {
	const buckets, bias = float64(len(d)), 0.7213
	var sum, empty float64
	for _, rank := range d {
		sum += math.Ldexp(1, -int(rank))
		if rank == 0 {
			empty++
		}
	}
	estimate := bias * buckets * buckets / sum
	if empty > 0 && estimate < 2.5*buckets {
		estimate = buckets * math.Log(buckets/empty)
	}
	return int(estimate)
}

// hashOf is the same in every run, so that init is too.
func hashOf(value string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(value))
	return mix(h.Sum64())
}

// mix spreads a change in any bit over all, as FNV alone does not for the last byte.
func mix(x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * odd
	return (x ^ x>>29) * odd
}
