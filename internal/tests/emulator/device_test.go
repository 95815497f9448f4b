package emulator_test

import (
	"testing"

	"github.com/netc/netc/internal/tests/emulator"
)

func TestCopiesKeepBoundsAndGaps(t *testing.T) {
	device := emulator.NewDevice()
	address, err := device.Alloc(16)
	check(t, err)
	check(t, device.Write(address+1, []byte("abc")))
	check(t, device.Copy(address+8, address, 8))
	got := make([]byte, 6)
	check(t, device.Read(got, address+8))
	if want := "\xffabc\xff\xff"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}

	wantError(t, device.Write(address+11, got), "stray address")
	wantError(t, device.Copy(address+4, address, 8), "overlaps")
	wantError(t, device.Release(address+4), "not the start")
	check(t, device.Release(address))
	wantError(t, device.Read(got, address), "stray address")
}
