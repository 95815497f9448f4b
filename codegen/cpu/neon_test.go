package cpu

import (
	"bytes"
	"encoding/binary"
	"fmt"
	goconstant "go/constant"
	"go/token"
	"go/types"
	"maps"
	"os/exec"
	"regexp"
	"slices"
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
		bits := evaluate(t, values.Replace(m.word()))
		decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, bits))
		if got, want := arm64asm.GNUSyntax(decoded), values.Replace(m.text); err != nil || got != want {
			t.Errorf("%#x is %q, not %q (%v)", bits, got, want, err)
		}
	}
	for op := vector.Add; op < vector.Store; op++ {
		if op == vector.RoughInverseSqrt || op == vector.EvenBlocks || op == vector.OddBlocks || op == vector.Permute || op.IsPortableOnly() ||
			op == vector.MulBytePairs || op == vector.MulHalfPairs || op == vector.AddEachHalf || op == vector.RaiseBytes {
			continue // only other machines ask for these
		}
		if op == vector.AddSignedDot || op == vector.AddMixedDot {
			continue // this disassembler is older; see TestDotEncodings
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
	for _, m := range slices.Concat(slices.Concat(slices.Collect(maps.Values(armExtensions))...), []macro{toHalves, toBytes}) {
		check(m, fields{d: 21, n: 10})
	}
}

// evaluate returns an expression of the assembler, whose operators are Go's.
func evaluate(t *testing.T, expression string) uint32 {
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, expression)
	if err != nil {
		t.Fatal(err)
	}
	bits, _ := goconstant.Uint64Val(result.Value)
	return uint32(bits)
}

// TestDotEncodings has LLVM read the instructions that Go's tools do not know.
func TestDotEncodings(t *testing.T) {
	if _, err := exec.LookPath("llvm-mc"); err != nil {
		t.Skip(err)
	}
	check := func(code []byte, want []string, machine ...string) {
		command := exec.Command("llvm-mc", append(machine, "--disassemble")...)
		command.Stdin = strings.NewReader(fmt.Sprintf("% #x", code))
		text, err := command.Output()
		got := strings.TrimPrefix(strings.Join(strings.Fields(string(text)), " "), ".text ")
		if err != nil || got != strings.Join(want, " ") {
			t.Errorf("the code is %s, not %s (%v)", got, want, err)
		}
	}
	var arm, x86 []byte
	var armText, x86Text []string
	for d := range 32 {
		values := strings.NewReplacer("D", fmt.Sprint(d), "N", fmt.Sprint((d+11)%32), "M", fmt.Sprint((d+23)%32))
		for _, m := range []macro{neonMacros[vector.AddSignedDot], neonMacros[vector.AddMixedDot]} {
			arm = binary.LittleEndian.AppendUint32(arm, evaluate(t, values.Replace(m.word())))
			armText = append(armText, values.Replace(m.text))
		}
	}
	parts := regexp.MustCompile(`LONG \$(.*); BYTE \$(.*)`).FindStringSubmatch(vexDot)
	for d := range 16 {
		values := strings.NewReplacer("D", fmt.Sprint(d), "U", fmt.Sprint((d+5)%16), "S", fmt.Sprint((d+11)%16))
		x86 = binary.LittleEndian.AppendUint32(x86, evaluate(t, values.Replace(parts[1])))
		x86 = append(x86, byte(evaluate(t, values.Replace(parts[2]))))
		x86Text = append(x86Text, "{vex} vpdpbusd "+values.Replace("%ymmS, %ymmU, %ymmD"))
	}
	check(arm, armText, "-triple=aarch64", "-mattr=+dotprod,+i8mm")
	check(x86, x86Text, "-triple=x86_64")
}
