package cpu

import (
	"bytes"
	"fmt"
	"math/bits"
	"strconv"

	"github.com/netc/netc/codegen/vector"
)

// Prelude is what an assembly file needs before its first function.
const Prelude = "#include \"textflag.h\"\n"

// listing is functions for Go's assembler.
type listing struct{ text bytes.Buffer }

// add appends a function. The prologue is what turned out to be needed once the body was written.
func (l *listing) add(name, prologue string, f *function) {
	fmt.Fprintf(&l.text, "\nTEXT ·%s(SB), $%d-8\n%s", name, f.frame, prologue)
	abbreviate(&l.text, f.body.Bytes())
}

// writeData defines a read-only symbol.
func writeData(out *bytes.Buffer, symbol string, lanes []uint32) {
	for i, lane := range lanes {
		fmt.Fprintf(out, "\tDATA %s+%d(SB)/4, $%#x\n", symbol, 4*i, lane)
	}
	fmt.Fprintf(out, "\tGLOBL %s(SB), RODATA|NOPTR, $%d\n", symbol, 4*len(lanes))
}

// function is an assembly function being written, for any instruction set.
type function struct {
	*allocator
	body   bytes.Buffer
	frame  int
	loops  []int // the labels of the open loops
	labels int
}

// translate passes once through the instructions that have an effect where they stand.
func (f *function) translate(body []vector.Instr, instruction func(*vector.Instr)) {
	for i := range body {
		if !body[i].Op.IsLazy() {
			instruction(&body[i])
		}
		f.finish(&body[i])
	}
}

// emit writes an instruction, leaving out operands that are empty.
func (f *function) emit(mnemonic string, operands ...string) {
	f.body.WriteByte('\t')
	f.body.WriteString(mnemonic)
	separator := " "
	for _, operand := range operands {
		if operand != "" {
			f.body.WriteString(separator)
			f.body.WriteString(operand)
			separator = ","
		}
	}
	f.body.WriteByte('\n')
}

// reserve returns the offset of new room in the frame.
func (f *function) reserve(size int) int {
	f.frame += size
	return f.frame - size
}

// enterLoop returns the labels of a new loop.
func (f *function) enterLoop() (top, end string) {
	f.labels++
	f.loops = append(f.loops, f.labels)
	return loopLabels(f.labels)
}

// leaveLoop returns the labels of the innermost loop, which ends.
func (f *function) leaveLoop() (top, end string) {
	number := f.loops[len(f.loops)-1]
	f.loops = f.loops[:len(f.loops)-1]
	return loopLabels(number)
}

func loopLabels(number int) (top, end string) {
	return "loop" + strconv.Itoa(number), "done" + strconv.Itoa(number)
}

func (f *function) label(name string) { f.body.WriteString(name + ":\n") }

func immediate(value int) string { return "$" + strconv.Itoa(value) }

func displaced(offset int, base string) string { return strconv.Itoa(offset) + "(" + base + ")" }

const laneBytes = 4

// piece is the part of a register, among those of its size, that one instruction moves.
type piece struct {
	size, index int
	address     vector.Address
}

// piecesOf cuts the bytes of a narrow Load or Store into powers of two, so that it touches no others.
func piecesOf(in *vector.Instr) (pieces []piece) {
	for done, all := 0, in.Lanes*in.Type.Size(); done < all; {
		size, address := 1<<(bits.Len(uint(all-done))-1), in.Address
		address.Offset += done
		pieces = append(pieces, piece{size, done / size, address})
		done += size
	}
	return pieces
}
