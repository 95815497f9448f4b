package elaborate_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/netc/netc/parser"
	"github.com/netc/netc/passes/elaborate"
)

var update = flag.Bool("update", false, "rewrite the expected reports")

// TestReports elaborates model.net from each archive, and expects the report that is its last file.
func TestReports(t *testing.T) {
	directory, _ := filepath.Abs("testdata")
	for _, path := range archives(t, directory) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := parseArchive(t, path)
			files, _ := txtar.FS(archive)
			t.Chdir(t.TempDir())
			if err := os.CopyFS(".", files); err != nil {
				t.Fatal(err)
			}
			_, err := elaborate.File("model.net")
			if err == nil {
				t.Fatal("no fault was found")
			}
			want := &archive.Files[len(archive.Files)-1]
			if got := err.Error() + "\n"; *update {
				want.Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if got != string(want.Data) {
				t.Errorf("the report is\n%swant\n%s", got, want.Data)
			}
		})
	}
}

func archives(t testing.TB, directory string) []string {
	paths, err := filepath.Glob(filepath.Join(directory, "*.txtar"))
	if err != nil || paths == nil {
		t.Fatal("no archives: ", err)
	}
	return paths
}

func parseArchive(t testing.TB, path string) *txtar.Archive {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func TestLimits(t *testing.T) {
	for body, want := range map[string]string{
		"a = []; for i in range(20000) { a = [a] }; b = a == a":             "nested more than",
		"shared f = relu; for i in range(20000) { shared f = f }; y = f(x)": "nested more than",
		"for i in range(999999) { x = dens(x) }":                            "unknown layer",
		"for i in range(999999) { neurons a [999] }":                        "steps to expand",
		"y = [" + strings.Repeat("1,", parser.MaxTokens):                    "a statement may have",
		strings.Repeat(" ", parser.MaxBytes):                                "MiB",
		"a = []; for i in range(20000) { a = [a] }; b = a + 1":              "nested more than",
		"y = concat(repeat(x, 2000000))":                                    "steps to expand",
		"y = endless(x)":                                                    "nested more than",
		"neurons a [9999], b [9999]; a -> b":                                "steps to expand",
		"y = range(1000000000)":                                             "items",
		"a = [1]; for i in range(99) { a = [a, a] }; y = concat(a)":         "steps to expand",
		`a = "a"; for i in range(99) { a = "{a}{a}" }`:                      "items",
		"y = broadcast(x, 100000, 100000)":                                  "elements",
		"y = reshape(x, repeat(1, 99))":                                     "axes",
		"y = " + strings.Repeat("(", 9999):                                  "deep",
		strings.Repeat("if true {", 9999):                                   "deep",
	} {
		source := "layer endless(x) { return endless(x) + endless(x) }\nnet N {\ninput x\n" + body + "\n}"
		if _, err := elaborate.Source("limit.net", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s\ngives %v, want %q", body, err, want)
		}
	}
}

// FuzzSource expects a report or sound IR, whatever the text.
func FuzzSource(f *testing.F) {
	for _, path := range archives(f, "testdata") {
		f.Add(string(parseArchive(f, path).Files[0].Data))
	}
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, "import") {
			t.Skip("it would read other files")
		}
		checkSource(t, source)
	})
}
