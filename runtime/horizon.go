package runtime

import (
	"cmp"
	"slices"
)

// Gap returns the rows that come just before the held-out ones, and whose targets lie beyond the first of those.
// A net that learnt them would know some of the future that it is judged on. The horizon counts different times,
// whatever their unit. The result is in rising order.
func Gap(horizon int, times []int64, heldOut []int32) (gap []int32) {
	first := times[slices.MinFunc(heldOut, func(a, b int32) int { return cmp.Compare(times[a], times[b]) })]
	different := slices.Clone(times)
	slices.Sort(different)
	different = slices.Compact(different)
	place, _ := slices.BinarySearch(different, first)
	start := different[max(place-max(horizon-1, 0), 0)]
	for row, time := range times {
		if start <= time && time < first {
			gap = append(gap, int32(row))
		}
	}
	return gap
}

// WithheldFor returns the Withheld of a forecast: the validation rows and the Gap before them.
// A series that would lose most of its training rows to the gap has none, since validation only chooses an epoch.
func WithheldFor(horizon int) func(times []int64, validation []int32) []int32 {
	return func(times []int64, validation []int32) []int32 {
		if times == nil || validation == nil {
			return validation
		}
		gap := Gap(horizon, times, validation)
		if 2*len(gap) > len(times)-len(validation) {
			return validation
		}
		withheld := append(gap, validation...)
		slices.Sort(withheld)
		return withheld
	}
}
