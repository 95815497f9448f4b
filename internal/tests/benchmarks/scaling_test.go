package benchmarks

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var (
	scaled  = flag.String("model", "../../../examples/digits/model.net", "the model whose scaling to bound, and any flags for netc build")
	calls   = flag.String("calls", "predict:1,predict:64", "its calls, each predict:EXAMPLES, train:EXAMPLES or stream:STEPS")
	threads = flag.String("threads", "16", "the threads to plan for")
)

// BenchmarkScaling bounds what a model gains from more threads than the machine has. It builds the model with a pool
// that does the shares of each task in turn and times them, so all else is the runtime's own choice. The bound counts the
// time between tasks, the longest share of each, and a meeting. It knows nothing of the bandwidth of memory, nor of what moves between cores.
func BenchmarkScaling(b *testing.B) {
	const module = "github.com/netc/netc"
	root, err := filepath.Abs("../../..")
	check(b, err)
	dir := b.TempDir()
	check(b, os.CopyFS(dir, os.DirFS("testdata/scaling")))
	overlay, err := json.Marshal(map[string]map[string]string{
		"Replace": {filepath.Join(root, "runtime", "workers.go"): filepath.Join(dir, "pool", "workers.go")},
	})
	check(b, err)
	check(b, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o644))
	run(b, dir, "go", "mod", "init", "scaling")
	run(b, dir, "go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+root)
	build := []string{"run", "../../../cmd/netc", "build", "-o", filepath.Join(dir, "model"), "--runtime", module + "/runtime"}
	run(b, ".", "go", append(build, strings.Fields(*scaled)...)...)
	run(b, dir, "go", "build", "-overlay", "overlay.json", "-tags", tags(*calls), "-o", "scaling.exe")

	for call := range strings.SplitSeq(*calls, ",") {
		b.Run(call, func(b *testing.B) {
			var report string
			for b.Loop() {
				report = string(run(b, dir, "./scaling.exe", call, *threads))
			}
			var serial, pieces, bound float64
			_, err := fmt.Sscan(report, &serial, &pieces, &bound)
			check(b, err)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*serial, "%-serial")
			b.ReportMetric(pieces, "pieces")
			b.ReportMetric(bound, "x-at-most")
			_, slowest, _ := strings.Cut(report, "\n")
			b.Log("the most time goes to\n", slowest)
		})
	}
}

// tags returns the kinds of some calls. A package may lack the others.
func tags(calls string) string {
	var kinds []string
	for call := range strings.SplitSeq(calls, ",") {
		kind, _, _ := strings.Cut(call, ":")
		kinds = append(kinds, kind)
	}
	return strings.Join(kinds, ",")
}
