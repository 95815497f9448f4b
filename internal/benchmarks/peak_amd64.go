package benchmarks

// PeakAVX2 runs rounds of twelve independent multiply-adds on eight lanes.
func PeakAVX2(rounds int)

// PeakAVX512 does the same on sixteen.
func PeakAVX512(rounds int)
