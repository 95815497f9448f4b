package bundle

import (
	"bytes"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

// What the program does not need has "spare" in its name.
var library = map[string]string{
	"a.go": `package lib

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"sync/atomic"

	"example.com/lib/part"
)

// Box is a spare comment.
type Box struct {
	part.Size
	held atomic.Pointer[inner]
	by   doer
}

type inner struct{}

func (*inner) behindGeneric() int { return rand.IntN(1) + 1 }
func (*inner) spareMethod()       {}

type doer interface{ do() int }
type worker struct{}
type spareWorker struct{}

func (worker) do() int      { return 2 }
func (spareWorker) do() int { return bits.Len(3) }

type fault struct{}

func (fault) String() string { return "fault" }

var started int

func init() { started = 4 }

//go:noinline
func New() *Box {
	b := &Box{Size: part.Size{N: 3}, by: worker{}}
	b.held.Store(new(inner))
	return b
}

func (b *Box) Run() string {
	name, bits := "local", struct{ n int }{5}
	return fmt.Sprintln(b.held.Load().behindGeneric(), b.by.do(), b.Size.N, started, bits.n, b.Twice(), fault{}, name, part.Name(), system())
}

func (b *Box) SpareExported() {}

type Report struct{}

func (Report) ForUsers() string { return "report" }
`,
	"not_a_system.go": "package lib\n\nconst name = \"root\"\n\nfunc Root() string { return name }\n",
	"a_test.go":       "package lib\n\nfunc init() { spareTest() }\n",
	"os_plan9.go":     "package lib\n\nfunc system() string { return \"os\" }\n",
	"os_other.go":     "//go:build !plan9\n\npackage lib\n\nfunc system() string { return \"os\" }\n",
	"rare_windows.go": "package lib\n\nfunc spareOnWindows() {}\n",
	"part/part.go": `package part

import "crypto/rand"

const name = "part"

type Size struct{ N int }

func (s Size) Twice() int { return 2 * s.N }

func Name() string { return name + rand.Text()[:0] + tagged() }

func Spare() {}
`,
	"part/a_plan9.go": "package part\n\nfunc tagged() string { return \"?\" }\n",
	"part/tag.go":     "//go:build !plan9\n\npackage part\n\nfunc tagged() string { return \"\" }\n",
}

const (
	program = "package main\n\nimport rt \"app/lib\"\n\ntype Report = rt.Report\n\nfunc run() string { return rt.New().Run() + rt.Root() }\n"
	user    = "package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Print(run(), Report{}.ForUsers()) }\n"
)

func TestABundleIsWhatAProgramNeedsAndNoMore(t *testing.T) {
	tree := fstest.MapFS{}
	for name, text := range library {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	loaded, err := Load(tree, "example.com/lib")
	if err != nil {
		t.Fatal(err)
	}
	needs := loaded.Needs()
	needs.Add([]byte(program), "rt")
	files, err := loaded.Bundle(needs)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Sorted(maps.Keys(files)), []string{"lib.go", "os_other.go", "os_plan9.go"}; !slices.Equal(got, want) {
		t.Errorf("the files are %q, not %q", got, want)
	}
	if !bytes.Contains(files["lib.go"], []byte("//go:noinline\nfunc New")) {
		t.Error("a directive is lost")
	}

	module := fstest.MapFS{"go.mod": {Data: []byte("module app\ngo 1.26\n")}, "a.go": {Data: []byte(program)}, "b.go": {Data: []byte(user)}}
	for name, text := range files {
		module["lib/"+name] = &fstest.MapFile{Data: text}
		if bytes.Contains(bytes.ToLower(text), []byte("spare")) {
			t.Errorf("%s holds what nothing needs:\n%s", name, text)
		}
		if formatted, err := format.Source(text); err != nil || !bytes.Equal(formatted, text) {
			t.Errorf("%s is not as gofmt leaves it (%v)", name, err)
		}
	}
	run := exec.Command("go", "run", ".")
	run.Dir = filepath.Join(t.TempDir(), "app")
	if err := os.CopyFS(run.Dir, module); err != nil {
		t.Fatal(err)
	}
	if got, err := run.CombinedOutput(); err != nil || string(got) != "1 2 3 4 5 6 fault local part os\nrootreport" {
		t.Errorf("the program printed %q (%v)", got, err)
	}
}
