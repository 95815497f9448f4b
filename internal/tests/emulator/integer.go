package emulator

import "math/bits"

func defineIntegers() {
	integerArithmetic[int16]("s16")
	integerArithmetic[uint16]("{u16,b16}")
	integerArithmetic[int32]("s32")
	integerArithmetic[uint32]("{u32,b32}")
	integerArithmetic[int64]("s64")
	integerArithmetic[uint64]("{u64,b64}")
	wideProducts[int32, int64]("s32")
	wideProducts[uint32, uint64]("u32")
	binary("mul.hi.u64", func(a, b uint64) uint64 {
		high, _ := bits.Mul64(a, b)
		return high
	})

	comparison("lo", "u32", func(a, b uint32) bool { return a < b })
	comparison("hs", "u32", func(a, b uint32) bool { return a >= b })
	ternary("shf.l.wrap.b32", func(low, high, n uint32) uint32 { return uint32(join(low, high) << (n % 32) >> 32) })
	ternary("shf.r.wrap.b32", func(low, high, n uint32) uint32 { return uint32(join(low, high) >> (n % 32)) })
	ternary("bfe.u32", func(a, start, length uint32) uint32 { return a >> uint8(start) & (1<<uint8(length) - 1) })
	unary("brev.b32", bits.Reverse32)
	unary("clz.b32", func(a uint32) uint32 { return uint32(bits.LeadingZeros32(a)) })
	unary("popc.b32", func(a uint32) uint32 { return uint32(bits.OnesCount32(a)) })
	ternary("prmt.b32", permuteBytes)

	binary("and.pred", func(a, b bool) bool { return a && b })
	binary("or.pred", func(a, b bool) bool { return a || b })
	binary("xor.pred", func(a, b bool) bool { return a != b })
	unary("not.pred", func(a bool) bool { return !a })
	unary("mov.pred", func(a uint8) bool { return a != 0 })

	const anyType = "{b16,u16,s16,b32,u32,s32,f32,b64,u64,s64,f64}"
	unary("mov."+anyType, func(a uint64) uint64 { return a })
	unary("cvta.to.global.u64", func(a uint64) uint64 { return a })
	ternary("selp."+anyType, func(a, b uint64, first bool) uint64 {
		if first {
			return a
		}
		return b
	})
	halves[uint16]("mov.b32")
	halves[uint32]("mov.b64")
}

func integerArithmetic[T integer](types string) {
	binary("add."+types, func(a, b T) T { return a + b })
	binary("sub."+types, func(a, b T) T { return a - b })
	binary("mul.lo."+types, func(a, b T) T { return a * b })
	ternary("mad.lo."+types, func(a, b, c T) T { return a*b + c })
	binary("div."+types, dividing(func(a, b T) T { return a / b }))
	binary("rem."+types, dividing(func(a, b T) T { return a % b }))
	binary("min."+types, func(a, b T) T { return min(a, b) })
	binary("max."+types, func(a, b T) T { return max(a, b) })
	unary("neg."+types, func(a T) T { return -a })
	unary("abs."+types, func(a T) T { return max(a, -a) })
	binary("and."+types, func(a, b T) T { return a & b })
	binary("or."+types, func(a, b T) T { return a | b })
	binary("xor."+types, func(a, b T) T { return a ^ b })
	unary("not."+types, func(a T) T { return ^a })
	binary("shl."+types, func(a T, n uint32) T { return a << n })
	binary("shr."+types, func(a T, n uint32) T { return a >> n })
	orderedComparisons[T](types)
}

// dividing gives all ones for a divisor of zero. PTX leaves that value open, and does not trap.
func dividing[T integer](f func(a, b T) T) func(a, b T) T {
	return func(a, b T) T {
		if b == 0 {
			return ^T(0)
		}
		return f(a, b)
	}
}

func wideProducts[T, Wide integer](types string) {
	binary("mul.wide."+types, func(a, b T) Wide { return Wide(a) * Wide(b) })
	ternary("mad.wide."+types, func(a, b T, c Wide) Wide { return Wide(a)*Wide(b) + c })
	binary("mul.hi."+types, func(a, b T) T { return T(Wide(a) * Wide(b) >> bitsIn[T]()) })
	ternary("mad.hi."+types, func(a, b, c T) T { return T(Wide(a)*Wide(b)>>bitsIn[T]()) + c })
}

func join[Half uint16 | uint32](low, high Half) uint64 {
	return uint64(high)<<bitsIn[Half]() | uint64(low)
}

// halves defines the moves that pack two registers into one, and unpack them.
func halves[Half uint16 | uint32](mnemonic string) {
	binary(mnemonic, join[Half])
	define(mnemonic, 2, 1, func(w *warp) {
		for lane := range w.enabled.all {
			whole := w.source(0)[lane]
			*at[Half](w.result(0), lane) = Half(whole)
			*at[Half](w.result(1), lane) = Half(whole >> bitsIn[Half]())
		}
	})
}

// permuteBytes picks a byte for each nibble of the selector, whose top bit asks for that byte's sign instead.
func permuteBytes(low, high, selector uint32) uint32 {
	var result uint32
	for i := range 4 {
		nibble := selector >> (4 * i)
		picked := int8(join(low, high) >> (nibble & 7 * 8))
		if nibble&8 != 0 {
			picked >>= 7
		}
		result |= uint32(uint8(picked)) << (8 * i)
	}
	return result
}
