// Package codegen writes the Go package for a model: its typed API, one function for each stage of each
// plan, and the kernels that those call.
package codegen

import (
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strconv"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// Options says where the package will live.
type Options struct {
	Package         string         // its name
	Runtime         string         // the import path of the runtime
	Source          string         // the name of the .net file
	Weights         string         // the file to embed, or ""
	Approved        string         // its stamp, if it was trained from another source
	NoEmbed         bool           // Load looks for that file at run time instead
	PredictOnly     bool           // leave out the loss and training
	TakesTokens     bool           // inputs of text are their tokens in Go too
	InstructionSets []string       // those of [Targets] that get assembly, or nil for all but the optional ones
	Target          string         // if not "", the only target that the package can run on, as the runtime spells it
	GPU             *gpu.Precision // if not nil, the package can also run on a GPU
	OnlyGPU         bool           // it must then be used only there, and builds faster
	Trace           passes.Trace   // may be nil
}

// Package is the generated files, and what a profile of them measures.
type Package struct {
	Files []File
	Profiles
	OnGPU  Profiles
	Fields map[*ir.Variable]string // the Go names of inputs, targets and outputs
}

// Profiles names the steps that are timed in each kind of call.
type Profiles struct {
	Predict, PredictBatch, Step []StepInfo

	ShorterSteps [][]StepInfo // Step at ever shorter lengths, which may keep what it computes twice
}

// File is a generated file.
type File struct {
	Name string
	Data []byte
}

// StepInfo describes one fused step.
type StepInfo struct {
	Label string
	Kind  string  // "product", "reduce", "map" or "scan"
	FLOPs float64 // for each example
}

type generator struct {
	Options
	model *ir.Model
	plans passes.Plans
	names
	programs []program
	slots    int        // how many programs predict
	gpu      *gpuWriter // nil without a GPU
	kernels  kernelSet
	tables   tableFile
	derived  []ir.Symbol // in the order in which the runtime numbers them

	packings    []int       // their sizes
	weightParts map[int]int // by where the weights start in the plans
}

// Generate compiles a model. The result depends only on the arguments.
func Generate(model *ir.Model, o Options) (*Package, error) {
	g := &generator{Options: o, model: model, names: nameAll(model, o.TakesTokens)}
	g.plans = passes.Compile(g.offered(), &plan.CPU, o.Trace)
	if err := g.checkSizes(); err != nil {
		return nil, err
	}
	if o.OnlyGPU {
		hollowOut(&g.plans)
	}
	g.programs = g.listPrograms()
	if o.GPU != nil {
		if err := g.compileForGPU(); err != nil {
			return nil, err
		}
	}
	g.tables = newTableFile(g.plans.One)
	g.kernels = kernelSet{byKey: map[kernelKey]*namedKernel{}, names: namespace{}}
	files, err := g.files()
	if err != nil {
		return nil, err
	}
	pkg := &Package{
		Files:    files,
		Fields:   map[*ir.Variable]string{},
		Profiles: g.profiles(),
	}
	if g.gpu != nil {
		pkg.OnGPU = g.gpu.profiles()
	}
	for _, r := range []*record{g.input, g.example, g.output} {
		maps.Copy(pkg.Fields, r.fields)
	}
	return pkg, nil
}

// offered returns as much of the model as the package has code for. Which weights it takes depends on the whole.
func (g *generator) offered() *ir.Model {
	model := *g.model
	if g.PredictOnly {
		model.Training = nil
	}
	return &model
}

func (g *generator) files() ([]File, error) {
	api, err := format.Source(g.api("model.go.tmpl"))
	if err != nil {
		return nil, fmt.Errorf("generated netc_model.go is not valid Go: %w", err)
	}
	file := g.newGoFile("netc_steps.go", "")
	g.steps(file)                // first, since it finds the kernels and the symbols that the rest describes
	forGPU, err := g.gpu.files() // which adds symbols and tables too
	if err != nil {
		return nil, err
	}
	g.layout(file)
	steps, err := file.finish()
	if err != nil {
		return nil, err
	}
	files, err := g.kernelFiles()
	files = append(files, File{"netc_model.go", api}, steps)
	files = append(files, forGPU...)
	files = append(files, g.tokenizerFiles()...)
	if len(g.tables) > 0 {
		files = append(files, File{tablesName, g.tables.bytes(g.header())})
	}
	return files, err
}

// maxWorkspace keeps every distance within the 32 bits of an instruction.
const maxWorkspace = 1<<31 - 1

// weightsPerWorkspace is how much larger the weights may be, as the runtime's addresses allow: no kernel steps from one into the next.
const weightsPerWorkspace = 4

func (g *generator) checkSizes() error {
	for _, p := range g.plans.All() {
		weights := max(p.Sizes[plan.Weights], p.Sizes[plan.Prepared], p.Sizes[plan.Temporary])
		workspace := max(p.Sizes[plan.Scratch], p.Sizes[plan.PerExample], p.Sizes[plan.Private], p.Sizes[plan.InnerPrivate])
		if weights/weightsPerWorkspace > maxWorkspace || workspace > maxWorkspace {
			return fmt.Errorf("%s: net %s needs more than 8 GB for its weights and optimiser, or 2 GB for one example", g.Source, g.model.Name)
		}
	}
	return nil
}

func (g *generator) header() string {
	source := strconv.Quote(g.Source)
	return "// Code generated by netc from " + source[1:len(source)-1] + ". DO NOT EDIT.\n"
}

func (g *generator) profiles() Profiles {
	profiles := Profiles{Predict: describe(g.plans.One), PredictBatch: describe(g.plans.Batch), Step: describe(g.plans.Step)}
	for p := g.plans.Step; p != nil && p.Shorter != nil; p = p.Shorter {
		profiles.ShorterSteps = append(profiles.ShorterSteps, describe(p.Shorter))
	}
	return profiles
}

func describe(p *plan.Program) []StepInfo {
	if p == nil {
		return nil
	}
	var steps []StepInfo
	for _, stage := range p.Stages[1:] {
		for _, step := range plan.Steps(stage.Body) {
			info := StepInfo{Label: step.Label, Kind: kindOf(step.Kernel)}
			if step.Kernel != nil {
				info.FLOPs = step.FLOPs(p.Batch)
			}
			steps = append(steps, info)
		}
	}
	return steps
}

func kindOf(k *plan.Kernel) string {
	sumsProducts := func(e plan.Expr) bool { return e.Op == ir.Sum && k.Exprs[e.Args[0]].Op == ir.Mul }
	switch {
	case k == nil:
		return "scan"
	case !slices.ContainsFunc(k.Axes, plan.Axis.IsReduced):
		return "map"
	case slices.ContainsFunc(k.Exprs, sumsProducts):
		return "product"
	}
	return "reduce"
}
