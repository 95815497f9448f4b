#include "textflag.h"

// Each of these adds products of x to a sum, by way of t.
#define FLOATS(x, t, sum) VFMADD231PS x, x, sum
#define DOTS(x, t, sum) VPDPBUSD x, x, sum
#define HALVES(x, t, sum) VPMADDWD x, x, t; VPADDD t, sum, sum
#define BYTES(x, t, sum) VPMADDUBSW x, x, t; VPMADDWD x, t, t; VPADDD t, sum, sum

// AVX-VNNI's VPDPBUSD Y12, Y12, Ysum, which Go's assembler lacks.
#define VEX_DOTS(x, t, sum) LONG $(0x501dc2c4^((sum)>>3)<<15); BYTE $(0xc4|((sum)&7)<<3)

#define FOUR(ADD, x, t, a, b, c, d) ADD(x, t, a); ADD(x, t, b); ADD(x, t, c); ADD(x, t, d)
#define ON_Y(ADD) FOUR(ADD, Y12, Y13, Y0, Y1, Y2, Y3); FOUR(ADD, Y12, Y13, Y4, Y5, Y6, Y7); FOUR(ADD, Y12, Y13, Y8, Y9, Y10, Y11)
#define ON_Z(ADD) FOUR(ADD, Z12, Z13, Z0, Z1, Z2, Z3); FOUR(ADD, Z12, Z13, Z4, Z5, Z6, Z7); FOUR(ADD, Z12, Z13, Z8, Z9, Z10, Z11)
#define BY_NUMBER(ADD) FOUR(ADD, 12, 13, 0, 1, 2, 3); FOUR(ADD, 12, 13, 4, 5, 6, 7); FOUR(ADD, 12, 13, 8, 9, 10, 11)

#define ROUNDS(TWELVE, ADD) \
	MOVQ rounds+0(FP), CX; \
	VZEROALL; \
	PCALIGN $64; \
round: \
	TWELVE(ADD); \
	DECQ CX; \
	JNZ  round; \
	VZEROUPPER; \
	RET

TEXT ·peakAVX2(SB), NOSPLIT, $0-8
	ROUNDS(ON_Y, FLOATS)

TEXT ·peakAVX512(SB), NOSPLIT, $0-8
	ROUNDS(ON_Z, FLOATS)

TEXT ·dotsAVX2(SB), NOSPLIT, $0-8
	ROUNDS(BY_NUMBER, VEX_DOTS)

TEXT ·dotsAVX512(SB), NOSPLIT, $0-8
	ROUNDS(ON_Z, DOTS)

TEXT ·bytesAVX2(SB), NOSPLIT, $0-8
	ROUNDS(ON_Y, BYTES)

TEXT ·bytesAVX512(SB), NOSPLIT, $0-8
	ROUNDS(ON_Z, BYTES)

TEXT ·halvesAVX2(SB), NOSPLIT, $0-8
	ROUNDS(ON_Y, HALVES)

TEXT ·halvesAVX512(SB), NOSPLIT, $0-8
	ROUNDS(ON_Z, HALVES)
