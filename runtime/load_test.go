package runtime

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/runtime/safetensors"
)

const tableLen = 4 << 20

// tabular has a program that gives the last element of a table plus a bias.
func tabular() (*Net, *Program) {
	net := &Net{Slots: 1, Chunk: 1, Weights: []Weight{
		{Name: "bias", Shape: []int{1}, IsParameter: true, IsHot: true, Uniform: 1},
		{Name: "table", Shape: []int{tableLen}, IsParameter: true, Uniform: 1},
	}}
	sum := func(f *Frame) {
		at := func(a Address) *float32 { return (*float32)(f.pointer(a)) }
		*at(Scratch) = *at(Weights) + *at(Weights + Part + floatBytes*(tableLen-1))
	}
	return net, &Program{Batch: 1, Scratch: floatBytes, Out: []Port{{At: Scratch, Len: 1}}, Stages: []func(*Frame){sum}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encoded(m *Model) []byte {
	var file bytes.Buffer
	must(m.WriteTo(&file))
	return file.Bytes()
}

func saved(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func allocatedBy(f func()) int {
	var before, after goruntime.MemStats
	goruntime.ReadMemStats(&before)
	f()
	goruntime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func wantSame(t *testing.T, p *Program, got, want *Model) {
	t.Helper()
	predict := func(m *Model) (y float32) {
		if err := m.PredictOne(p, One(new(int)), One(&y)); err != nil {
			t.Fatal(err)
		}
		return y
	}
	if predict(got) != predict(want) || !bytes.Equal(encoded(got), encoded(want)) || !slices.Equal(must(got.Weight("table")), must(want.Weight("table"))) {
		t.Error("the model has other weights")
	}
}

func TestWeightsAreInMemoryOnce(t *testing.T) {
	net, p := tabular()
	original := New(net, 1)
	content := encoded(original)
	path := saved(t, content)
	opening := 0.0
	if !must(MapOpened(os.Open(path))).closedWhenUnused().isMapped {
		opening = 1
	}
	for name, c := range map[string]struct {
		load   func() (*Model, error)
		copies float64
	}{
		"Load": {func() (*Model, error) { return Load(net, content) }, 0},
		"Open": {func() (*Model, error) { return Open(net, path) }, opening},
		"Read": {func() (*Model, error) { return Read(net, bytes.NewReader(content)) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var m *Model
			size := allocatedBy(func() {
				m = must(c.load())
				must(m.WriteTo(io.Discard))
			})
			if copies := float64(size) / float64(len(content)); copies > c.copies+0.25 {
				t.Errorf("loading and writing allocate %.2f times the file", copies)
			}
			other, clone := New(net, 2), m.Clone()
			other.SetWeights(m)
			m.change(func(weights tensors) { clear(weights[1]) })
			m.SetWeights(New(net, 3))
			wantSame(t, p, clone, original)
			wantSame(t, p, other, original)
			wantSame(t, p, m, New(net, 3))
		})
	}
	if !bytes.Equal(content, encoded(original)) {
		t.Error("the embedded bytes have changed")
	}
}

func TestAMappedFileMayBeReplaced(t *testing.T) {
	net, p := tabular()
	original := New(net, 1)
	path := saved(t, encoded(original))
	m := must(Open(net, path))
	if goruntime.GOOS == "linux" {
		residence := regexp.MustCompile(regexp.QuoteMeta(path) + `\n(?s:.*?)Rss: +(\d+) kB`).FindSubmatch(must(os.ReadFile("/proc/self/smaps")))
		if residence == nil || len(residence[1]) > len("999") {
			t.Errorf("the file is not mapped, or it is resident after its checks: %q", residence)
		}
	}
	if err := os.Rename(saved(t, encoded(New(net, 2))), path); err != nil {
		t.Fatal(err)
	}
	clone := m.Clone()
	goruntime.GC() // which must not unmap what the clone shares
	wantSame(t, p, clone, original)
}

// Other tools order the tensors as they like, and need not pad the header.
func TestWeightsMayLieAnywhereInTheirFile(t *testing.T) {
	net, p := tabular()
	original := New(net, 1)
	file := must(safetensors.Parse(encoded(original)))
	slices.Reverse(file.Tensors)
	var reversed bytes.Buffer
	must(file.WriteTo(&reversed))
	wantSame(t, p, must(Open(net, saved(t, reversed.Bytes()))), original)

	content := reversed.Bytes()
	header := binary.LittleEndian.Uint64(content)
	unaligned := slices.Insert(content, 8+int(header), ' ')
	binary.LittleEndian.PutUint64(unaligned, header+1)
	wantSame(t, p, must(Open(net, saved(t, unaligned))), original)
}

func TestOpenChecksTheFile(t *testing.T) {
	net, _ := tabular()
	m := New(net, 1)
	damaged := encoded(m)
	truncated := slices.Clone(damaged[:len(damaged)-1])
	damaged[len(damaged)/2]++
	m.change(func(weights tensors) { weights[1][7] = float32(math.NaN()) })
	for want, content := range map[string][]byte{"checksum": damaged, "truncated": truncated, "table holds NaN": encoded(m), "empty": nil} {
		path := saved(t, content)
		if _, err := Open(net, path); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, without the file or %q", err, want)
		}
	}
}
