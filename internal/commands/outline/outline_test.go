package outline

import (
	"encoding/xml"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/output/diagram"
	"github.com/netc/netc/passes/elaborate"
)

func study(t *testing.T, body string) *Net {
	t.Helper()
	model, err := elaborate.Source("model.net", []byte("net Test {\n"+body+"\n}"))
	if err != nil {
		t.Fatal(err)
	}
	return New(model)
}

func TestSizeAndBounds(t *testing.T) {
	const ring = `input x [40]
		neurons ring [40]: sign
		for i in range(40) { x[i], x[(i + 1) % 40] -> ring[i] }
		`
	for _, c := range []struct {
		body      string
		size      Size
		bound     string
		isDrawing bool // the picture has no node for an output beside the neurons
	}{
		{"input x [3]; output y = dense(x, 1) |> sigmoid", Size{5, 4, 1}, "O(|E| log |E|)", true},
		{"input x [3]; output y = x |> dense(4) |> tanh |> dense(2, bias: false)", Size{10, 24, 2}, "O(|V|² |E|²)", true},
		{"input x [3]; output y = x |> dense(4) |> leaky_relu |> dense(2) |> softmax", Size{10, 26, 2}, "O(depth · |E| log |E|)", false},
		{"input x [3]; output y = x |> dense(4) |> sin |> dense(2)", Size{10, 26, 2}, "O(|E|)", true},
		{"input x [2, 5]; output y = conv(x, 3, 2)", Size{23, 60, 1}, "O(|E| log |E|)", true},
		{ring + "neurons y; ring[:3], x[0], 1 -> y; output y", Size{82, 85, 2}, "O(|E| log |E|)", true},
		{ring + "output y = dense(ring[::2], 1)", Size{82, 101, 2}, "O(|E| log |E|)", true},
		{"input x [5, 2]; output y = rnn(x, 3, bias: false)", Size{40, 75, 5}, "O(|V|² |E|²)", false},
	} {
		net := study(t, c.body)
		if size, bound := net.Size(), net.Bounds()[0].Order; size != c.size || bound != c.bound {
			t.Errorf("%s\nhas %+v and %s, want %+v and %s", c.body, size, bound, c.size, c.bound)
		}
		if g, err := net.NeuronDiagram(); c.isDrawing && (err != nil || len(g.Nodes) != c.size.Neurons || len(g.Edges) != c.size.Edges) {
			t.Errorf("%s\nis drawn as %+v, %v", c.body, g, err)
		}
	}
}

func TestBoundsNeedTheirAssumptions(t *testing.T) {
	const signs, piecewise, none = "O(|E| log |E|)", "O(depth · |E| log |E|)", "O(|E|)"
	for features, want := range map[string]string{
		"x |> dense(8) |> batchnorm |> sign":                      signs,
		"sin(x)":                                                  signs, // nothing in it is learned
		"sin(x * w)":                                              none,
		"x |> dense(8) |> dense(8) |> sign":                       piecewise, // linear neurons among signs
		"concat(dense(x, 8), sign(dense(x, 8)))":                  piecewise,
		"x |> dense(8) |> dense(8) |> tanh":                       none,
		"x + relu(dense(x, 8)) |> prelu":                          piecewise,
		"x |> dense(8) |> reshape(1, 8) |> maxpool(2) |> flatten": none,
		"maximum(dense(x, 8), dense(x, 8))":                       none,
		"x |> dense(8) |> layernorm":                              none,
		"embedding(k, 8)":                                         "O(weights)",
	} {
		net := study(t, "input x [8], k class(1000); param w [8]\nh = "+features+"\noutput y = dense(h, 1)")
		if got := net.Bounds()[0].Order; got != want {
			t.Errorf("%s has the bound %s, want %s", features, got, want)
		}
	}
}

func TestResidualSumsAreLinearNeurons(t *testing.T) {
	const signs, piecewise, none = "O(|E| log |E|)", "O(depth · |E| log |E|)", "O(|E|)"
	for body, want := range map[string]string{
		"h = dense(sign(h), 1) + h":                                                piecewise,
		"for _ in range(3) { h = dense(sign(h), 1) + h }; h = sign(h)":             piecewise,
		"h = dense(sign(h + x[:1]), 1) + h":                                        piecewise,
		"h = dense(sign(0.5 * sign(h) + h), 1)":                                    piecewise,
		"scan v in x { state s [1]; update s = s + dense(sign(s), 1) + v }; h = s": piecewise,
		"h = dense(tanh(h), 1) + h":                                                none,
		"h = dense(sign(dense(sign(h), 1) + dense(x, 1)), 1)":                      signs, // one neuron's edges, in two parts
		"h = softmax(dense(sign(h), 3))":                                           signs,
	} {
		net := study(t, "input x [8]; h = dense(x, 1)\n"+body+"\noutput h")
		if got := net.Bounds()[0].Order; got != want {
			t.Errorf("%s has the bound %s, want %s", body, got, want)
		}
	}
}

func TestSharedWeightsCountOnce(t *testing.T) {
	layers := study(t, "input a [3], b [3]; shared f = dense(2); output y = f(a) - f(b)").Layers()
	var parameters []int
	for _, l := range layers {
		parameters = append(parameters, l.Parameters)
	}
	if want := []int{0, 0, 8, 0, 0}; !slices.Equal(parameters, want) {
		t.Errorf("the layers have %v parameters, want %v", parameters, want)
	}
}

func TestCallsThatShareNodesAreNotJoined(t *testing.T) {
	layers := study(t, "input x [3]; z = dense(x, 4); output k = argmax(z); output p = softmax(z); output q = log_softmax(z)").Layers()
	for _, l := range layers[2:] {
		if !slices.Equal(l.sources, []int{1}) {
			t.Errorf("%s reads the layers %v, not only dense", l.Kind, l.sources)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	g := &diagram.Graph{Nodes: []diagram.Node{{Lines: []string{`dense <a & "b"\>`, "[2]"}}}}
	if texts := svgTexts(t, g); !slices.Contains(texts, `dense <a & "b"\>`) {
		t.Errorf("the SVG says %q", texts)
	}
	if dot := string(g.DOT()); !strings.Contains(dot, `"dense <a &amp; \"b\"\\>\n[2]"`) {
		t.Errorf("the DOT is\n%s", dot)
	}
}

func svgTexts(t *testing.T, g *diagram.Graph) []string {
	t.Helper()
	var page struct {
		Texts []string `xml:"text"`
	}
	svg, err := g.SVG()
	if err == nil {
		err = xml.Unmarshal(svg, &page)
	}
	if err != nil {
		t.Fatal(err)
	}
	return page.Texts
}

// TestArchitectures checks that the layers account for all parameters, and that the pictures are in one piece.
func TestArchitectures(t *testing.T) {
	nets := map[string]*Net{
		"lstm": study(t, "input x [9, 4]; output y = lstm(x, 8)[-1] |> dense(2)"),
		"scan": study(t, `input x [9, 4]
			scan v in x {
				state h [8]
				keep = concat(v, h) |> dense(8) |> sigmoid
				update h = concat(v, keep * h) |> dense(8) |> tanh
			}
			output h`),
	}
	for _, name := range []string{"architectures/resnet18", "architectures/lenet5", "xor/model"} {
		model, err := elaborate.File(filepath.Join("../../../examples", name+".net"))
		if err != nil {
			t.Fatal(err)
		}
		nets[name] = New(model)
	}
	for name, net := range nets {
		summary := net.Summary()
		unseen := summary.Parameters
		for _, l := range summary.Layers {
			unseen -= l.Parameters
		}
		if unseen != 0 {
			t.Errorf("%s: %d parameters are in no layer", name, unseen)
		}
		for _, g := range []*diagram.Graph{net.LayerDiagram(), net.StepDiagram()} {
			svgTexts(t, g)
			for i, n := range g.Nodes {
				isReached := slices.ContainsFunc(g.Edges, func(e diagram.Edge) bool { return e.To == i })
				isUsed := slices.ContainsFunc(g.Edges, func(e diagram.Edge) bool { return e.From == i })
				if !isReached && n.Role != diagram.Input || !isUsed && n.Role != diagram.Output {
					t.Errorf("%s: %q is a loose end", name, n.Lines)
				}
			}
		}
	}
}
