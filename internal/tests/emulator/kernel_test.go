package emulator_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/netc/netc/internal/tests/emulator"
)

const header = ".version 7.8\n.target sm_80\n.address_size 64\n.extern .shared .align 16 .b8 tile[];\n"

// entry wraps a body, in which %in, %out and %s point to the thread's word of the input, the output and the tile.
func entry(name, body string) string {
	return fmt.Sprintf(`.visible .entry %s(.param .u64 input, .param .u64 output) {
	.reg .b32 %%r<20>, %%t, %%b, %%s, %%tile;
	.reg .b64 %%d<4>, %%in, %%out, %%input, %%output;
	.reg .b16 %%h<2>;
	.reg .pred %%p<2>;
	ld.param.u64 %%input, [input];
	ld.param.u64 %%output, [output];
	mov.u32 %%t, %%tid.x;
	mov.u32 %%b, %%ctaid.x;
	mov.u32 %%tile, tile;
	mad.wide.u32 %%in, %%t, 4, %%input;
	mad.wide.u32 %%out, %%t, 4, %%output;
	mad.lo.u32 %%s, %%t, 4, %%tile;
	%s
}
`, name, strings.ReplaceAll(body, "; ", ";\n\t"))
}

const words = 1024

// run launches a body on an input, and returns the output, which starts unwritten. Each has 1024 words, as has the tile.
func run(t testing.TB, device emulator.Card, body string, blocks, threads int, input []uint32) ([]uint32, error) {
	t.Helper()
	module, err := emulator.Parse(header + entry("kernel", body))
	check(t, err)
	in, err := device.Alloc(4 * words)
	check(t, err)
	out, err := device.Alloc(4 * words)
	check(t, err)
	data := make([]byte, 4*words)
	_, err = binary.Encode(data, binary.LittleEndian, input)
	check(t, err)
	check(t, device.Write(in, data))

	launch := emulator.Launch{Grid: [3]int{blocks, 1, 1}, Block: [3]int{threads, 1, 1}, Shared: 4 * words, Params: pointers(in, out)}
	fault := device.Launch(module.Kernel("kernel"), launch)

	check(t, device.Read(data, out))
	output := make([]uint32, words)
	_, err = binary.Decode(data, binary.LittleEndian, output)
	check(t, err)
	return output, fault
}

// strict returns an emulator even where there is a card, and one that soon gives up on a loop.
func strict() *emulator.Device {
	device := emulator.NewDevice()
	device.MaxBranches = 1 << 16
	return device
}

func pointers(input, output uint64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, input), output)
}

// assemble has ptxas confirm that the tests' own kernels are PTX.
func assemble(t *testing.T, bodies []string) {
	t.Helper()
	text := header
	for i, body := range bodies {
		text += entry(fmt.Sprint("kernel", i), body)
	}
	emulator.Assemble(t, text)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}
