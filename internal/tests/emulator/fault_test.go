package emulator_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/netc/netc/internal/tests/emulator"
)

// Each kernel is sound, and has the fault once its text is changed. Blocks have 64 threads.
var faults = []struct {
	name          string
	blocks        int
	body          string
	sound, broken string
	want          string
}{
	{"past the end", 1, "ld.global.b32 %r0, [%in+3840];", "3840", "3844", "thread 63, PTX line 18 (ld.global.b32 %r0, [%in+3844]): stray address: 4 bytes at offset 4096 of 4096"},
	{"before the start", 1, "st.global.b32 [%out+0], %t;", "+0", "+-4", "offset -4 of 4096 in global"},
	{"null", 1, "mov.b64 %d0, %in; ld.global.b32 %r0, [%d0];", "%in", "0", "0x0 is not in global"},
	{"past the tile", 1, "st.shared.b32 [%s+3840], %t;", "3840", "3844", "offset 4096 of 4096 in shared"},
	{"past the parameters", 1, "ld.param.u32 %r0, [output+4];", "+4", "+8", "offset 16 of 16 bytes of parameters"},
	{"misaligned vector", 1, "ld.global.v4.b32 {%r0, %r1, %r2, %r3}, [%input+16];", "16", "8", "misaligned"},
	{"misaligned copy", 1, "cp.async.ca.shared.global [%s], [%in+4], 4;", "+4", "+2", "misaligned"},
	{"unwritten register", 1, "setp.lt.u32 %p0, %t, 64; @%p0 mov.b32 %r0, 1; add.s32 %r1, %r0, 1;", "64", "63", "%r0 was never written"},
	{"unwritten guard", 1, "setp.lt.u32 %p0, %t, 9; @%p0 ret;", "@%p0", "@%p1", "%p1 was never written"},
	{"unwritten global", 1, "ld.global.b32 %r0, [%in];", "%in", "%out", "global memory was never written"},
	{"half-written word", 1, "st.shared.b32 [%s], %t; ld.shared.b32 %r0, [%s];", "st.shared.b32", "st.shared.u16", "offset 0 in shared memory was never written"},
	{"another block's tile", 8, "setp.ge.u32 %p0, %b, 0; @%p0 st.shared.b32 [%s], %t; ld.shared.b32 %r0, [%s];", "%b, 0", "%b, 1", "never written"},
	{"read after write", 1, "st.shared.b32 [%s], 0; bar.sync 0; st.shared.b32 [%s], 1; bar.sync  0; ld.shared.b32 %r0, [%tile];", "bar.sync  0;", "", "race: thread 0 wrote"},
	{"write after read", 1, "st.shared.b32 [%s], 0; bar.sync 0; ld.shared.b32 %r0, [%tile+252]; bar.sync  0; st.shared.b32 [%s], 1;", "bar.sync  0;", "", "race: several threads read"},
	{"write after write", 1, "st.shared.b32 [%tile], %b;", "%b", "%t", "race: thread 0 wrote"},
	{"lanes of one warp", 1, "st.shared.b32 [%s], %t; bar.warp.sync -1; xor.b32 %r0, %s, 4; ld.shared.b32 %r0, [%r0];", "bar.warp.sync -1;", "", "race: thread 1 wrote"},
	{"a warp's barrier between warps", 1, "st.shared.b32 [%s], %t; bar.sync 0; ld.shared.b32 %r0, [%tile];", "bar.sync 0", "bar.warp.sync -1", "thread 32, "},
	{"global within a block", 1, "st.global.b32 [%out], %t; bar.sync 0; ld.global.b32 %r0, [%output];", "bar.sync 0;", "", "global memory has a race: thread 0 wrote"},
	{"blocks that write", 2, "mad.wide.u32 %d0, %b, 256, %out; st.global.b32 [%d0], %b;", "256", "252", "race: another block wrote"},
	{"blocks that read and write", 2, "ld.global.b32 %r0, [%in]; setp.eq.u32 %p0, %b, 0; @%p0 st.global.b32 [%out], 1;", "%out", "%in", "race: another block"},
	{"read-only cache", 1, "st.global.b32 [%out], %t; ld.global.b32 %r0, [%out];", "ld.global", "ld.global.nc", "read-only"},
	{"no wait", 1, copyIn + "cp.async.wait_group 0; ld.shared.b32 %r0, [%s];", "cp.async.wait_group 0;", "bar.sync 0;", "not been waited for"},
	{"too short a wait", 1, copyIn + "cp.async.commit_group; cp.async.wait_group 1; ld.shared.b32 %r0, [%s];", "group 1", "group 2", "not been waited for"},
	{"no commit", 1, copyIn + "cp.async.wait_group 0; ld.shared.b32 %r0, [%s];", "cp.async.commit_group;", "", "not been waited for"},
	{"barrier before the wait", 1, copyIn + "cp.async.wait_group 0; bar.sync 0; ld.shared.b32 %r0, [%tile];", "cp.async.wait_group 0; bar.sync 0;", "bar.sync 0; cp.async.wait_group 0;", "race: thread 0 wrote"},
	{"copy over what is being read", 1, "st.shared.b32 [%s], 1; bar.sync 0; ld.shared.b32 %r0, [%tile]; bar.sync  0; " + copyIn, "bar.sync  0;", "", "race: several threads read"},
	{"barrier for some lanes", 1, "setp.lt.u32 %p0, %t, 64; @%p0 bar.sync 0;", "64", "16", "divergent warp"},
	{"barrier for some warps", 1, "setp.ge.u32 %p0, %t, 64; @%p0 ret; bar.sync 0;", "64", "32", "divergent barrier"},
	{"two barriers", 1, "setp.lt.u32 %p0, %t, 64; @%p0 bar.sync 0; @!%p0 bar.sync 0;", "64", "32", "divergent barrier"},
	{"shuffle for some lanes", 1, "setp.lt.u32 %p0, %t, 32; @%p0 shfl.sync.bfly.b32 %r0, %t, 1, 31, -1;", "32;", "30;", "divergent warp"},
	{"endless loop", 1, "mov.b32 %r0, 8; again: sub.s32 %r0, %r0, 2; setp.ne.s32 %p0, %r0, 0; @%p0 bra again;", "8", "7", "endless loop"},
}

const copyIn = "cp.async.ca.shared.global [%s], [%in], 4; cp.async.commit_group; "

func TestFaultsAreCaught(t *testing.T) {
	var bodies []string
	for _, f := range faults {
		bodies = append(bodies, f.body)
		t.Run(f.name, func(t *testing.T) {
			_, err := run(t, strict(), f.body, f.blocks, 64, nil)
			check(t, err)
			_, err = run(t, strict(), strings.Replace(f.body, f.sound, f.broken, 1), f.blocks, 64, nil)
			wantError(t, err, f.want)
		})
	}
	assemble(t, bodies)
}

func TestWhatIsUnknownIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		"frob.b32 %r0, %t;":          "PTX line 18: frob.b32 %r0, %t: unknown instruction",
		"add.rz.f32 %r0, %t, %t;":    "unknown instruction",
		"bar.sync 1, 32;":            "unknown instruction",
		"ld.b32 %r0, [%in];":         "unknown instruction",
		"mov.b32 %r20, 0;":           `"%r20" is neither declared nor a number`,
		"bra nowhere;":               "no label nowhere",
		".local .b8 stack[16]; ret;": ".local",
	} {
		_, err := emulator.Parse(header + entry("kernel", body))
		wantError(t, err, want)
	}
}

func TestLaunchesPastACardsLimitsAreRefused(t *testing.T) {
	for _, shape := range [][2]int{{0, 32}, {1, 0}, {1, 1025}} {
		_, err := run(t, strict(), "ret;", shape[0], shape[1], nil)
		if !errors.Is(err, emulator.ErrLaunch) {
			t.Errorf("%d blocks of %d threads: got error %v", shape[0], shape[1], err)
		}
	}
}

func TestMissingEdgesAreCaught(t *testing.T) {
	module, err := emulator.Parse(header + entry("reader", "ld.global.b32 %r0, [%in];") +
		entry("writer", "st.global.b32 [%in], %t;") + entry("idler", "ret;"))
	check(t, err)
	device := emulator.NewDevice()
	address := device.Map(make([]byte, 4*32))
	node := func(name string, after ...int) emulator.Node {
		launch := emulator.Launch{Grid: [3]int{1, 1, 1}, Block: [3]int{32, 1, 1}, Params: pointers(address, address)}
		return emulator.Node{Kernel: module.Kernel(name), Launch: launch, After: after}
	}
	check(t, device.LaunchGraph([]emulator.Node{node("reader"), node("reader"), node("idler", 0, 1), node("writer", 2)}))
	err = device.LaunchGraph([]emulator.Node{node("reader"), node("idler"), node("writer", 1)})
	wantError(t, err, "race: the concurrent kernel writer wrote")
	err = device.LaunchGraph([]emulator.Node{node("writer"), node("reader")})
	wantError(t, err, "race: the concurrent kernel reader read")
}
