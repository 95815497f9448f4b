// Package outdir assembles a generated package with all that it needs, and writes it
// into a folder that it shares with the user's own files.
package outdir

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	netcrt "github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// Options says where a package goes and what goes with it.
type Options struct {
	Dir     string
	Source  string        // the path of the .net file
	Weights *weights.File // to embed, or nil
	NoEmbed bool          // the package reads its weights from their file, as it must if they are very large
	Runtime string        // the import path of a shared runtime, or "" for a private copy
	Trace   passes.Trace  // may be nil

	PredictOnly     bool           // as in [codegen.Options]
	InstructionSets []string       // likewise
	GPU             *gpu.Precision // likewise
}

// Generate returns every file that belongs in the folder, named by slash-separated paths within it. It writes nothing.
func Generate(model *ir.Model, o Options) ([]codegen.File, error) {
	if err := checkVacant(o.Dir, o.Source); err != nil {
		return nil, err
	}
	name, err := packageName(o.Dir)
	if err != nil {
		return nil, err
	}
	options := codegen.Options{
		Package: name, Runtime: o.Runtime, Source: filepath.Base(o.Source), PredictOnly: o.PredictOnly, InstructionSets: o.InstructionSets, GPU: o.GPU, Trace: o.Trace,
	}
	var files []codegen.File
	if o.Runtime == "" {
		dirPath, err := importPath(o.Dir)
		if err != nil {
			return nil, err
		}
		options.Runtime = dirPath + "/" + runtimeDir
		go func() { _, _ = loadRuntime() }() // privateRuntime gets the result
	}
	options.NoEmbed = o.leavesWeightsOut()
	if o.NoEmbed {
		options.Weights = filepath.Base(weights.Beside(o.Source)) // which training has yet to write, unless there are weights
	}
	if o.Weights != nil {
		options.Weights = filepath.Base(o.Weights.Path)
		if o.Weights.IsFromOtherSource(model) {
			options.Approved = safetensors.Stamp(o.Weights.Metadata)
		}
		if !isInPlace(o.Dir, o.Weights.Path, options.NoEmbed) {
			options.Weights = copyName(o.Weights.Content)
			files = append(files, codegen.File{Name: options.Weights, Data: o.Weights.Content})
		}
	}
	generated, err := codegen.Generate(model, options)
	if err != nil {
		return nil, err
	}
	if o.Runtime == "" {
		runtime, err := privateRuntime(generated.Files)
		if err != nil {
			return nil, err
		}
		images, err := privateImages(model)
		if err != nil {
			return nil, err
		}
		files = slices.Concat(files, runtime, images)
	}
	return append(generated.Files, files...), nil
}

// plainName matches the file names that mean themselves in a go:embed pattern.
var plainName = regexp.MustCompile(`^[A-Za-z0-9][\w.+-]*\.safetensors$`)

// maxEmbedded leaves room for the rest of a program: Go's linker takes 2·10⁹ bytes of data in all. Tests lower it.
var maxEmbedded = 1_800_000_000

func (o Options) leavesWeightsOut() bool {
	return o.NoEmbed || o.Weights != nil && len(o.Weights.Content) > maxEmbedded
}

// isInPlace reports whether a package reaches the weights where they are. go:embed refuses "../" and symbolic links.
func isInPlace(dir, path string, followsLinks bool) bool {
	name := filepath.Base(path)
	stat := os.Lstat
	if followsLinks {
		stat = os.Stat
	}
	inDir, err := stat(filepath.Join(dir, name))
	if err != nil || !plainName.MatchString(name) || copyPattern.MatchString(name) {
		return false
	}
	original, err := os.Stat(path)
	return err == nil && os.SameFile(inDir, original)
}

// A copy of weights cannot carry a header, so it is named after its content. That keeps it clear of the user's
// own weights, and proves later that the file is still netc's to remove.
var copyPattern = regexp.MustCompile(`^netc-[0-9a-f]{12}\.safetensors$`)

func copyName(content []byte) string {
	var digest [sha256.Size]byte
	netcrt.Unchanging(content).ReadThrough(func() { digest = sha256.Sum256(content) })
	return fmt.Sprintf("netc-%.6x.safetensors", digest)
}
