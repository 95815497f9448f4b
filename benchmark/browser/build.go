package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/netc/netc/benchmark/internal/command"
)

const (
	onnxRuntimeWeb = "onnxruntime-web@1.31.1"
	module         = "github.com/netc/netc"
)

//go:embed site
var static embed.FS

// net is a model's file, and the folder of its package.
type net struct{ Name, Source, Dir string }

func (n net) isONNX() bool { return filepath.Ext(n.Source) == ".onnx" }

// build fills a folder with the page, both engines, and each net's NAME.onnx and NAME.safetensors.
func build(site string, models []string) error {
	work, err := os.MkdirTemp(".", "_browser") // within the module, so that it finds netc's runtime
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := addLibraries(site); err != nil {
		return err
	}
	nets, err := generate(filepath.Base(work), models)
	if err != nil {
		return err
	}
	if err := addModels(site, work, nets); err != nil {
		return err
	}
	if err := writeMain(work, "Serve", nets); err != nil {
		return err
	}
	compile := exec.Command("go", "build", "-o", filepath.Join(site, "main.wasm"), "./"+work)
	compile.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	return command.Execute(compile)
}

func addLibraries(site string) error {
	files, err := fs.Sub(static, "site")
	if err != nil {
		return err
	}
	if err := os.CopyFS(site, files); err != nil {
		return err
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("go env GOROOT: %w", err)
	}
	if err := os.CopyFS(filepath.Join(site, "go"), os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm"))); err != nil {
		return err
	}
	return command.Execute(exec.Command("npm", "install", "--ignore-scripts", "--prefix", site, onnxRuntimeWeb))
}

func generate(work string, models []string) (nets []net, err error) {
	for i, source := range models {
		name := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
		if slices.ContainsFunc(nets, func(n net) bool { return n.Name == name }) {
			return nil, fmt.Errorf("two models are named %s", name)
		}
		if !command.Only.MatchString(name) {
			continue
		}
		n := net{Name: name, Source: source, Dir: fmt.Sprint(work, "/net", i)}
		log.Println("generating", name)
		if err := command.Netc("build", source, "-o", n.Dir, "--targets", "wasm", "--predict-only", "--no-embed", "--runtime", module+"/runtime"); err != nil {
			return nil, err
		}
		nets = append(nets, n)
	}
	if nets == nil {
		return nil, errors.New("-only matches no model's name")
	}
	return nets, nil
}

// addModels gives each engine a file. An ONNX model brings its weights, and a source gets random ones.
func addModels(site, work string, nets []net) error {
	if err := writeMain(work, "WriteWeights", slices.DeleteFunc(slices.Clone(nets), net.isONNX)); err != nil {
		return err
	}
	if err := command.Execute(exec.Command("go", "run", "./"+work, site)); err != nil {
		return err
	}
	for _, n := range nets {
		if err := n.addFiles(filepath.Join(site, n.Name+".onnx"), filepath.Join(site, n.Name+".safetensors")); err != nil {
			return err
		}
	}
	return nil
}

func (n net) addFiles(onnx, weights string) error {
	if !n.isONNX() {
		return command.Netc("export", n.Source, "--weights", weights, "-o", onnx)
	}
	written, _ := filepath.Glob(filepath.Join(n.Dir, "*.safetensors"))
	if len(written) != 1 {
		return fmt.Errorf("%s has no weights", n.Source)
	}
	if err := copyFile(weights, written[0]); err != nil {
		return err
	}
	return copyFile(onnx, n.Source)
}

var mainSource = template.Must(template.New("").Parse(`package main

import "{{.Module}}/benchmark/browser/page"
{{range $i, $n := .Nets}}
import net{{$i}} "{{$.Module}}/benchmark/{{.Dir}}"
{{end}}
func main() {
	page.{{.Function}}(
{{- range $i, $n := .Nets}}
		page.Package({{printf "%q" .Name}}, net{{$i}}.New, net{{$i}}.Read),
{{- end}}
	)
}
`))

// writeMain writes a program that gives some nets to a function of package page.
func writeMain(dir, function string, nets []net) error {
	var text bytes.Buffer
	if err := mainSource.Execute(&text, map[string]any{"Module": module, "Function": function, "Nets": nets}); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "main.go"), text.Bytes(), 0o644)
}

func copyFile(to, from string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o644)
}
