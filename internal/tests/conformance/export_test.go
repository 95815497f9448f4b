package conformance

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	importer "github.com/netc/netc/internal/input/onnx"
	"github.com/netc/netc/internal/input/weights"
	export "github.com/netc/netc/internal/output/onnx"
	"github.com/netc/netc/ir"
)

var python = flag.String("python", "", "check exported models with this Python, which has onnx and onnxruntime")

// exportCases returns every layer of the library, some odd nets, and random ones of each kind.
func exportCases(t *testing.T) (cases []*testCase) {
	add := func(name string, model *ir.Model, seed uint64) {
		model.Name = name
		cases = append(cases, newCase(model, seed, 3, 1))
	}
	references, err := os.ReadFile("../../../passes/elaborate/testdata/pytorch.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(references) {
		var r struct {
			Layer  string
			Shapes struct{ X []int }
		}
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		if r.Layer != "" {
			add(r.Layer, compile(t, fmt.Sprintf("net Layer { input x %s, label [2] class(5); output y = %s }", list(r.Shapes.X...), r.Layer)), 1)
		}
	}
	odd, err := os.ReadFile("testdata/odd.net")
	if err != nil {
		t.Fatal(err)
	}
	for source := range bytes.SplitSeq(odd, []byte("\n\n")) {
		for seed := range uint64(3) {
			model := compile(t, string(source))
			add(model.Name, model, seed)
		}
	}
	for seed := *firstSeed; seed < *firstSeed+*graphs; seed++ {
		add(fmt.Sprint("Primitives", seed), randomModel(seed), seed)
		add(fmt.Sprint("Sequence", seed), compile(t, sequenceNet(chooser{rand.New(rand.NewPCG(seed, 5))})), seed)
	}
	return slices.Concat(cases, integerCases(t), storedExportCases(t), randomCases(t, *graphs, (*netWriter).denseNet, 3), randomCases(t, *graphs, (*netWriter).convolutionalNet, 3))
}

// exported returns the case's model as an ONNX file, and gives its streams a state.
func (c *testCase) exported(t *testing.T) []byte {
	inputs, _ := export.Signature(c.Model)
	for _, v := range inputs[len(c.Model.Inputs):] {
		c.Values[v] = make([]float64, slices.Max(c.Batches)*c.Shape(v).Len())
		for i := range c.Values[v] {
			c.Values[v][i] = float64(float32(math.Sin(float64(i))))
		}
	}
	stored := map[*ir.Variable][]float32{}
	for _, v := range slices.Concat(c.Model.Weights, c.Model.PredictionWeights()) {
		stored[v] = narrow(c.Values[v])
	}
	file, err := export.Model(c.Model, stored)
	if err != nil {
		t.Fatal(err)
	}
	content, err := proto.Marshal(file)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// engineTensor is a tensor of float32 as testdata/engine.py takes and gives it.
type engineTensor struct {
	Shape []int
	Data  []byte
}

func TestExportAgreesWithONNXRuntime(t *testing.T) {
	if *python == "" {
		t.Skip("needs -python")
	}
	engine := exec.CommandContext(t.Context(), *python, "testdata/engine.py")
	engine.Stderr = os.Stderr
	in, _ := engine.StdinPipe()
	out, _ := engine.StdoutPipe()
	if err := engine.Start(); err != nil {
		t.Fatal(err)
	}
	requests, answers := json.NewEncoder(in), json.NewDecoder(out)

	cases := exportCases(t)
	for _, name := range []string{"lenet5", "autoencoder", "resnet18", "mobilenet", "alexnet", "googlenet", "googlenet_bn", "densenet121"} {
		if *longRun {
			cases = append(cases, newCase(compileFile(t, architecture(name)), 1, 1))
		}
	}
	for _, c := range cases {
		t.Run(c.Model.Name, func(t *testing.T) {
			model := c.exported(t)
			for _, batch := range c.Batches {
				c.checkEngine(t, model, batch, requests, answers)
			}
			if t.Failed() {
				t.Log(c.Model.Doc)
			}
		})
	}
}

func (c *testCase) checkEngine(t *testing.T, model []byte, batch int, requests *json.Encoder, answers *json.Decoder) {
	inputs, outputs := export.Signature(c.Model)
	shape := func(v *ir.Variable) []int { return append([]int{batch}, c.Shape(v).Sizes()...) }
	given, tensors := map[*ir.Variable][]float64{}, []engineTensor{}
	for _, v := range inputs {
		given[v] = c.Values[v][:batch*c.Shape(v).Len()]
		data, _ := binary.Append(nil, binary.LittleEndian, narrow(given[v]))
		tensors = append(tensors, engineTensor{shape(v), data})
	}
	var answer struct {
		Outputs []engineTensor
		Error   string
	}
	if err := requests.Encode(struct {
		Model  []byte
		Inputs []engineTensor
	}{model, tensors}); err != nil {
		t.Fatal(err)
	}
	if err := answers.Decode(&answer); err != nil || answer.Error != "" {
		t.Errorf("batch %d: %v %s", batch, err, answer.Error)
		return
	}
	reference, check := c.Interpreter(batch, given), checker{t, fmt.Sprint("batch ", batch)}
	for k, output := range outputs {
		got := make([]float32, len(answer.Outputs[k].Data)/4)
		if _, err := binary.Decode(answer.Outputs[k].Data, binary.LittleEndian, got); err != nil || !slices.Equal(answer.Outputs[k].Shape, shape(output.To)) {
			t.Errorf("%s has the shape %v, not %v (%v)", output.To.Name, answer.Outputs[k].Shape, shape(output.To), err)
		}
		check.close(output.To.Name, got, reference.Value(output.Value), valueTolerance, 0.1)
	}
}

// TestExportSurvivesImport needs no Python: the importer shares no code with the exporter.
// A recurrence comes back with its run-time length too.
func TestExportSurvivesImport(t *testing.T) {
	t.Parallel()
	for _, c := range exportCases(t) {
		t.Run(c.Model.Name, func(t *testing.T) {
			content := c.exported(t)
			path, sizes := filepath.Join(t.TempDir(), "model.onnx"), map[string]int{}
			if err := os.WriteFile(path, content, 0o644); err != nil {
				t.Fatal(err)
			}
			for i, length := range c.Model.Lengths {
				sizes[length.Name] = int(c.Values[ir.LengthSettings[i]][0])
			}
			net, err := importer.File(path, importer.Options{Sizes: sizes})
			if err != nil {
				t.Fatalf("%v\n%s", err, c.Model.Doc)
			}
			checkSameBits(t, c.Model, net.Weights)
			c.checkImported(t, net)
			scatters := bytes.Contains(content, []byte("ScatterElements")) // which needs a fixed axis
			if len(c.Model.Lengths) == 1 && slices.ContainsFunc(ir.Reachable(c.Model.Roots()...), isCarry) && !scatters {
				length := c.Model.Lengths[0]
				if net, err = importer.File(path, importer.Options{Bounds: map[string]int{length.Name: length.Bound}}); err != nil {
					t.Fatalf("%v\n%s", err, c.Model.Doc)
				}
				c.checkImported(t, net)
			}
		})
	}
}

func isCarry(n *ir.Node) bool { return n.Op == ir.Previous }

func (c *testCase) checkImported(t *testing.T, net *importer.Net) {
	batch := slices.Max(c.Batches)
	stored, err := weights.Values(&weights.File{Content: net.Weights}, net.Model)
	if err != nil {
		t.Fatal(err)
	}
	values := map[*ir.Variable][]float64{ir.LengthSettings[0]: c.Values[ir.LengthSettings[0]]}
	for v, w := range stored {
		values[v] = widen(w)
	}
	inputs, outputs := export.Signature(c.Model)
	for k, v := range inputs {
		values[net.Model.Inputs[k]] = c.Values[v]
	}
	got, want := ir.NewInterpreter(batch, values), c.Interpreter(batch)
	for k, output := range outputs {
		checker{t, "imported"}.close(output.To.Name, narrow(got.Value(net.Model.Outputs[k].Value)), want.Value(output.Value), valueTolerance, 0.1)
	}
	if t.Failed() {
		t.Logf("%s\nhas become\n%s", c.Model.Doc, net.Source)
	}
}
