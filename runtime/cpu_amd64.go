//go:build !purego

package runtime

func cpuid(leaf, subleaf uint32) (eax, ebx, ecx, edx uint32)
func enabledState() uint32

// Targets lists what this processor and this build can run, slowest first.
func Targets() []Target {
	const (
		avx        = 1<<12 | 1<<27 | 1<<28 | 1<<29 // leaf 1, ECX: FMA, OSXSAVE, AVX and F16C
		avx2       = 1<<3 | 1<<5                   // leaf 7, EBX: BMI1 and AVX2
		avx512     = 1<<16 | 1<<17 | 1<<30 | 1<<31 // leaf 7, EBX: F, DQ, BW and VL
		avx512VNNI = 1 << 11                       // leaf 7, ECX
		avxVNNI    = 1 << 4                        // leaf 7.1, EAX
		ymmState   = 1<<1 | 1<<2                   // XCR0
		zmmState   = ymmState | 1<<5 | 1<<6 | 1<<7 // XCR0
	)
	const authenticAMD = 'A' | 'u'<<8 | 't'<<16 | 'h'<<24 // leaf 0, EBX
	const zen5 = 26                                       // its family
	has := func(bits, wanted uint32) bool { return bits&wanted == wanted }
	highest, vendor, _, _ := cpuid(0, 0)
	signature, _, basic, _ := cpuid(1, 0)
	family := signature>>8&0xf + signature>>20&0xff // base and extended
	if highest < 7 || !has(basic, avx) {
		return []Target{Portable}
	}
	subleaves, extended, more, _ := cpuid(7, 0)
	state := enabledState()
	if !has(extended, avx2) || !has(state, ymmState) {
		return []Target{Portable}
	}
	targets := []Target{Portable, AVX2}
	if latest, _, _, _ := cpuid(7, 1); subleaves >= 1 && has(latest, avxVNNI) {
		targets = append(targets, AVXVNNI)
	}
	if !has(extended, avx512) || !has(state, zmmState) {
		return targets
	}
	switch {
	case !has(more, avx512VNNI):
		return append(targets, AVX512)
	case vendor == authenticAMD && family >= zen5:
		return append(targets, AVX512, AVX512VNNI, AVX512Zen)
	}
	// Intel's cores have no adders to spare, and Zen 4 is slower with terms in pairs.
	return append(targets, AVX512Zen, AVX512, AVX512VNNI)
}
