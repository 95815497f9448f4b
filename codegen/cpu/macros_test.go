package cpu

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// unrolled returns random code whose parts repeat within one another, with registers and offsets that
// stay, move in step, or jump about.
func unrolled(r *rand.Rand, forms []string, depth int) func(offset, register int) string {
	if depth == 0 {
		form, own, jumps := forms[r.IntN(len(forms))], r.IntN(16), r.IntN(4) == 0
		return func(offset, register int) string {
			if jumps {
				own = r.IntN(16)
			}
			return strings.NewReplacer("#", fmt.Sprint(offset+16*own), "@", fmt.Sprint(register%16), "%", fmt.Sprint(own), "?", fmt.Sprint(own%4)).Replace(form)
		}
	}
	first, second := unrolled(r, forms, depth-1), unrolled(r, forms, r.IntN(depth))
	turns, stride, shift := 2+r.IntN(4), 16*(r.IntN(9)-4), r.IntN(2)
	return func(offset, register int) (text string) {
		for turn := range turns {
			text += first(offset+turn*stride, register+turn*shift) + second(offset-turn*stride, register)
		}
		return text
	}
}

var machineCode = regexp.MustCompile(`(?m)^\t0x[0-9a-f]+( [0-9a-f]{2})+`)

func assemble(t *testing.T, arch, body string) string {
	source := filepath.Join(t.TempDir(), "f.s")
	if err := os.WriteFile(source, []byte("TEXT ·f(SB), $0-8\n"+body+"\tRET\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("go", "tool", "asm", "-p", "p", "-S", "-o", source+".o", source)
	command.Env = append(os.Environ(), "GOARCH="+arch)
	listing, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	return string(bytes.Join(machineCode.FindAll(listing, -1), nil))
}

func TestMacrosChangeNoInstruction(t *testing.T) {
	for arch, forms := range map[string][]string{
		"amd64": {"\tVFMADD231PS.BCST #(BX), Z%, Z@\n", "\tVMOVUPS Z@, #(CX)\n", "\tADDQ $#, DX\n", "\tVZEROUPPER\n", "\tVGATHERDPS #(BX)(Z%*4), K7, Z31\n"},
		"arm64": {"\tFMOVQ #(R4), F@\n", "\tVLD1 (R3), V@.S[?]\n", "\tVLD1R (R3), [V%.S4]\n", "\tADD $#, R4, R%\n", "\tWORD $(1<<30|(@)<<5)\n"},
	} {
		r := rand.New(rand.NewPCG(1, 2))
		var plain, short bytes.Buffer
		for range 30 {
			code := unrolled(r, forms, 3)(0, 0)
			plain.WriteString(code)
			abbreviate(&short, []byte(code))
		}
		if want := assemble(t, arch, plain.String()); want == "" || assemble(t, arch, short.String()) != want {
			t.Errorf("on %s, macros change the machine code", arch)
		}
		if 2*short.Len() > plain.Len() {
			t.Errorf("on %s, macros shorten %d bytes only to %d", arch, plain.Len(), short.Len())
		}
	}
}
