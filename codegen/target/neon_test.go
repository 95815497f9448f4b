package target

import (
	"bytes"
	"encoding/binary"
	"fmt"
	goconstant "go/constant"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/netc/netc/codegen/vector"
)

// TestEncodings expands each macro, with every value of every field, and expects the disassembler to give its text.
func TestEncodings(t *testing.T) {
	check := func(m macro, f fields) {
		values := strings.NewReplacer("D", fmt.Sprint(f.d), "N", fmt.Sprint(f.n), "M", fmt.Sprint(f.m), "I", fmt.Sprint(f.i))
		var call bytes.Buffer
		m.write(&call, f)
		if want := "\t" + m.name + "(" + values.Replace(strings.Join(m.parameters, ",")) + ")\n"; call.String() != want {
			t.Errorf("the call is %q, not %q", &call, want)
		}
		word, err := types.Eval(token.NewFileSet(), nil, token.NoPos, values.Replace(m.word())) // the assembler's operators are Go's
		if err != nil {
			t.Fatal(err)
		}
		bits, _ := goconstant.Uint64Val(word.Value)
		decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(bits)))
		if got, want := arm64asm.GNUSyntax(decoded), values.Replace(m.text); err != nil || got != want {
			t.Errorf("%#x is %q, not %q (%v)", bits, got, want, err)
		}
	}
	for op := vector.Add; op < vector.Store; op++ {
		if op == vector.RoughInverseSqrt || op == vector.EvenBlocks || op == vector.OddBlocks || op.IsPortableOnly() {
			continue // only other machines ask for these
		}
		for d := range neon.Registers {
			f := fields{d: d, n: (d + 11) % 32, m: (d + 23) % 32, i: d}
			if op != vector.ShiftLeft {
				f.i++
			}
			check(neonMacros[op], f)
			for f.i = 0; f.i < neonLanes && byElement[op].bits != 0; f.i++ {
				check(byElementMacros[op], f)
			}
		}
	}
}
