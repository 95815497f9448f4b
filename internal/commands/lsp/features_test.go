package lsp

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestHints(t *testing.T) {
	e := newEditor(t, nil)
	for _, want := range []string{
		`layer block(x, units) {
			inner«[n, 4], 16 parameters | …» = dense(x, units)
			return inner
		}
		net N«74 parameters» {
			input x [n <= 9, 3]
			shared twin«the layer twin, 28 parameters» = dense(4)
			const width = 4
			for units in [width, 6] {
				x«[n, 4], 16 parameters | …» = block(x, units)
			}
			a«[4], 28 parameters» = twin(x[0])
			if training { a«[4]» = dropout(a) }
			output k«[] class(4)» = argmax(a + twin(x[-1]))
		}`,
		"net N {\n input x [4]\n h«[2], 10 parameters» = dense(x, 2)\n g = h |> \n}",
		"net N {\n input x [4]\n bad = nothing(x)\n h«[4]» = relu(x)\n}",
	} {
		e.analysed("a.net", regexp.MustCompile("«.*?»").ReplaceAllString(want, ""))
		if got := e.hinted("a.net"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

// inNet puts statements in a net that has an input.
func inNet(statements string) string { return "net N {\n\tinput x [4]\n" + statements + "\n}" }

func TestHover(t *testing.T) {
	e := newEditor(t, nil)
	e.store("latin1.net", "// Caf\xe9 au lait.\nlayer f(a) { return a }")
	for source, want := range map[string]string{
		"import \"latin1.net\"\n" + inNet("output y = ‸f(x)"):            "Caf\ufffd au lait.",
		inNet("h = dense(x, 300)\noutput y = relu(‸h)"):                  "h: [300], 1,500 parameters",
		inNet("h = dense(x, 3)\nh = h[:2]\noutput y = h‸"):               "h: [2]\n",
		inNet("output y = x |> de‸nse(3) |> dense(1)"):                   "Here it gives `[3], 15 parameters`",
		inNet("output y = ‸dense(x, 3)"):                                 "PyTorch's Linear",
		inNet("const k = 2 * 3\ns = \"😀{‸k}\""):                          "k: 6",
		inNet("for i in range(9) { ‸x = concat(x, x) }"):                 "x: [8]\nx: [16]\nx: [32]\nx: [64]\nx: …",
		inNet("scan v in x { s = 2 * v }\noutput ‸s"):                    "s: [4]",
		inNet("output y = x\nlo‸ss sum(y)"):                              "averaged over the batch",
		"layer f(‸a) { return a }\n" + inNet("output y = f(x)"):          "a: [4]",
		"// Is a*b <c>.\nlayer f(a) { return a }\n" + inNet("y = ‸f(x)"): `Is a\*b \<c>.`,
		"layer unused(a) { b = a + 1; return ‸b }\n" + inNet("output x"): "b = a + 1",
	} {
		if got := e.hover(e.analysed("a.net", source)); !strings.Contains(got, want) {
			t.Errorf("%s\ngives %q, want %q in it", source, got, want)
		}
	}
}

func TestCompletion(t *testing.T) {
	e := newEditor(t, nil)
	e.store("blocks.net", "layer block(x) { return x }")
	for _, c := range []struct{ source, offered, withheld string }{
		{inNet("out‸"), "output x", "dense"},
		{inNet("y = x |> re‸"), "relu", "x adam output"},
		{inNet("h = relu(x)\ny = ‸\nlater = 1"), "h x dense true", "later"},
		{inNet("y = dense(x, 3, bias: false, ‸"), "weight: frozen: x", "x: units: bias:"},
		{inNet("y = x |> dense(‸"), "units:", "x:"},
		{inNet("train ‸"), "adam", "dense"},
		{inNet("target t [3] ‸"), "class byte", "dense"},
		{inNet("y = x // de‸"), "", "dense x"},
		{inNet("y = dense(x, name: \"de‸"), "", "dense x"},
		{"import \"blocks.net\"\nlayer f(own) { return own }\nnet N {\ninput x\ny = ‸", "block f x", "own"},
	} {
		labels := e.complete(e.edit("a.net", c.source))
		for label := range strings.FieldsSeq(c.offered + " " + c.withheld) {
			if want := slices.Contains(strings.Fields(c.offered), label); slices.Contains(labels, label) != want {
				t.Errorf("%s\noffers %s: %t", c.source, label, !want)
			}
		}
	}
}

func TestSignatures(t *testing.T) {
	e := newEditor(t, nil)
	const own = "layer f(é, size = max(1, 2), pair list = [1, 2]) { return é }\n"
	for statement, want := range map[string]string{
		"y = dense(‸":                        "x tensor",
		"y = x |> dense(‸)":                  "units size",
		"shared s = dense(‸":                 "units size",
		"y = dense(relu(x), [1, ‸":           "units size",
		"y = dense(x,\n3, weight_norm: ‸":    "weight_norm bool = false",
		"y = f(‸":                            "é",
		"y = f(x, ‸":                         "size = max(1, 2)",
		"y = f(x[1:, :], shape(x)[0], [1, ‸": "pair list = [1, 2]",
	} {
		help := e.signature(e.edit("a.net", own+inNet(statement)))
		active, _ := help.ActiveParameter.Get()
		span := help.Signatures[0].Parameters[active].Label.(protocol.ParameterInformationLabelTuple)
		if got := string([]rune(help.Signatures[0].Label)[span[0]:span[1]]); got != want {
			t.Errorf("%s is at %q, want %q", statement, got, want)
		}
	}
	if help := e.signature(e.edit("a.net", inNet("y = relu(x)‸"))); help != nil {
		t.Errorf("after a call there is %v", help)
	}
}

func TestDefinitions(t *testing.T) {
	t.Setenv("NETC_CACHE", t.TempDir())
	e := newEditor(t, nil)
	e.store("lib/blocks.net", "// Blocks.\nlayer block(x, depth) { return x }")
	const imports = "import \"lib/blocks.net\"\n"
	for source, want := range map[string]string{
		inNet("h = 1\nh = 2\ny = ‸h"):                      "h = 2",
		inNet("conv = conv(x)\ny = ‸conv(conv)"):           "conv(x tensor",
		inNet("code = dense(x, 2)\ny = ‸code.weight"):      "code = dense",
		inNet("y = dense(x, ‸units: 2)"):                   "units size",
		"net N { input a [n <= 4]; target b [‸n] }":        "n <= 4",
		imports + inNet("y = ‸block(x)"):                   "block(x, depth)",
		imports + inNet("y = block(x, ‸depth: 1)"):         "depth)",
		strings.Replace(imports, "lib", "l‸ib", 1) + sound: "// Blocks.",
	} {
		location := e.definition(e.edit("a.net", source))
		name := string(location.URI)
		if location.URI == e.id("a.net").URI {
			name = "a.net"
		}
		if _, got := splitAt(e.text(name), location.Range.Start); !strings.HasPrefix(got, want) {
			t.Errorf("%s\nleads to %.40q, want %q", source, got, want)
		}
	}

	library := e.definition(e.edit("a.net", inNet("y = ‸exp(x)"))).URI
	at := e.edit(string(library), strings.Replace(string(must(os.ReadFile(library.FsPath()))), "builtin exp", "builtin ‸exp", 1))
	e.awaitFaults(string(library))
	if _, err := e.rename(at, "power"); err == nil {
		t.Error("the library was renamed in")
	}
}
