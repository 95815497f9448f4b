package runtime

import "github.com/netc/netc/runtime/cuda"

// move asks for a copy of some rows. The kernel relies on its layout.
type move struct {
	to, from             cuda.Pointer
	rows                 cuda.Pointer // if not 0, an int32 for each row says which to take
	toStride, fromStride uint32
	units, unitsInRow    uint32
	unitBytes            uint32 // 1, 4 or widestMove
	_                    uint32
}

const widestMove = 16

func newMove(to cuda.Pointer, toStride int, from cuda.Pointer, fromStride, rows, bytes int) move {
	unit := widestMove
	for all := uint64(to|from) | uint64(toStride|fromStride|bytes); all%uint64(unit) != 0; {
		unit /= 4
	}
	return move{
		to: to, toStride: uint32(toStride), from: from, fromStride: uint32(fromStride),
		units: uint32(rows * (bytes / unit)), unitsInRow: uint32(bytes / unit), unitBytes: uint32(unit),
	}
}

// ownPTX holds the kernels that all nets share.
var ownPTX = `.version 7.0
.target sm_80
.address_size 64

// Each row of the grid carries out one move.
.visible .entry move(.param .u64 moves)
{
	.reg .pred %p;
	.reg .b32 %toStride, %fromStride, %units, %unitsInRow, %unitBytes, %unit, %threads, %row, %column, %a, %b, %c, %d;
	.reg .b64 %move, %to, %from, %rows, %target, %source;

	ld.param.u64 %move, [moves];
	mov.u32 %a, %ctaid.y;
	mad.wide.u32 %move, %a, 48, %move;
	ld.global.u64 %to, [%move];
	ld.global.u64 %from, [%move+8];
	ld.global.u64 %rows, [%move+16];
	ld.global.u32 %toStride, [%move+24];
	ld.global.u32 %fromStride, [%move+28];
	ld.global.u32 %units, [%move+32];
	ld.global.u32 %unitsInRow, [%move+36];
	ld.global.u32 %unitBytes, [%move+40];

	mov.u32 %a, %ctaid.x;
	mov.u32 %b, %ntid.x;
	mov.u32 %c, %tid.x;
	mov.u32 %d, %nctaid.x;
	mad.lo.u32 %unit, %a, %b, %c;
	mul.lo.u32 %threads, %b, %d;
next:
	setp.ge.u32 %p, %unit, %units;
	@%p bra done;
	div.u32 %row, %unit, %unitsInRow;
	rem.u32 %column, %unit, %unitsInRow;
	add.u32 %unit, %unit, %threads;
	mad.wide.u32 %target, %row, %toStride, %to;
	mad.wide.u32 %target, %column, %unitBytes, %target;
	setp.eq.u64 %p, %rows, 0;
	@%p bra copy;
	mad.wide.u32 %source, %row, 4, %rows;
	ld.global.u32 %row, [%source];
copy:
	mad.wide.u32 %source, %row, %fromStride, %from;
	mad.wide.u32 %source, %column, %unitBytes, %source;
	setp.eq.u32 %p, %unitBytes, 16;
	@%p ld.global.v4.u32 {%a, %b, %c, %d}, [%source];
	@%p st.global.v4.u32 [%target], {%a, %b, %c, %d};
	setp.eq.u32 %p, %unitBytes, 4;
	@%p ld.global.u32 %a, [%source];
	@%p st.global.u32 [%target], %a;
	setp.eq.u32 %p, %unitBytes, 1;
	@%p ld.global.u8 %a, [%source];
	@%p st.global.u8 [%target], %a;
	bra next;
done:
	ret;
}

// One thread copies a loss to the address in lossTo. One that is not finite stays in kept, and halt becomes what that holds.
.visible .entry report(.param .u64 loss, .param .u64 lossTo, .param .u64 kept, .param .u64 halt)
{
	.reg .pred %p;
	.reg .b32 %loss, %exponent, %failure;
	.reg .b64 %at;

	ld.param.u64 %at, [loss];
	ld.global.u32 %loss, [%at];
	ld.param.u64 %at, [lossTo];
	ld.global.u64 %at, [%at];
	st.global.u32 [%at], %loss;

	ld.param.u64 %at, [kept];
	ld.global.u32 %failure, [%at];
	and.b32 %exponent, %loss, 0x7f800000;
	setp.eq.u32 %p, %exponent, 0x7f800000;
	selp.b32 %failure, %loss, %failure, %p;
	st.global.u32 [%at], %failure;
	ld.param.u64 %at, [halt];
	st.global.u32 [%at], %failure;
	ret;
}
`
