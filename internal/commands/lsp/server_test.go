package lsp

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

const sound = "net N {\n\tinput x [4]\n\toutput y = dense(x, 2)\n}\n"

func TestFaultsFollowTheTyping(t *testing.T) {
	e := newEditor(t, nil)
	for _, name := range []string{"new.net", "untitled:Untitled-1"} {
		e.edit(name, "net N {\r\n\tinput x [4] from \"😀é\"; output y = dens(x, 2)\r\n}")
		e.awaitFaults(name, "dens: ")
		e.edit(name, "net N {\n\tinput x [4]\n\ty = dense(x, \n")
		e.awaitFaults(name, "{: this { is not closed", "(: this ( is not closed")
		e.edit(name, sound)
		e.awaitFaults(name)
	}
	e.edit("layers.net", "layer twice(x) { return 2 * x }")
	e.awaitFaults("layers.net")
}

func TestImportsComeFromBuffersBeforeTheDisk(t *testing.T) {
	e := newEditor(t, nil)
	e.store("blocks.net", "\ufefflayer block(x) { return x + missing }")
	main := "import \"blocks.net\"\nnet N {\n\tinput x [4]\n\toutput y = block(x)\n}"
	e.edit("main.net", main)
	e.awaitFaults("blocks.net", "missing: ")
	e.edit("main.net", main)
	e.awaitFaults("main.net", `"blocks.net": `)

	e.edit("blocks.net", "layer block(x) { y = dense(x, 3); return y }")
	e.awaitFaults("main.net")
	if got := e.hinted("blocks.net"); !strings.Contains(got, "y«[3], 15 parameters»") {
		t.Errorf("the layer does not show the shapes of the net that calls it: %s", got)
	}

	must(0, e.server.DidClose(t.Context(), &protocol.DidCloseTextDocumentParams{TextDocument: e.id("blocks.net")}))
	e.awaitFaults("main.net", `"blocks.net": `)
	e.store("blocks.net", "layer block(x) { return x }")
	must(0, e.server.DidChangeWatchedFiles(t.Context(), &protocol.DidChangeWatchedFilesParams{}))
	e.awaitFaults("main.net")

	e.edit("blocks.net", `import "main.net"`)
	e.awaitFaults("main.net", "imports this file", "imports this file")
}

func TestARunawaySourceHoldsNothingUp(t *testing.T) {
	e := newEditor(t, nil)
	endless := "net N {\n\tinput x [4]\n\tfor i in range(1e6) { for j in range(1e6) { k = i + j } }\n\toutput y = x |> ‸\n}"
	if labels := e.complete(e.edit("a.net", endless)); !slices.Contains(labels, "relu") {
		t.Errorf("completion gives %v", labels)
	}
	e.edit("a.net", "layer f(x) { return f(x) }\n"+strings.Replace(sound, "dense(x, 2)", "f(x)", 1))
	e.awaitFaults("a.net", "does a layer call itself without end?")
}

func TestEveryPrefixOfANetIsAnswered(t *testing.T) {
	e := newEditor(t, nil)
	const text = "layer é(x, k = [1, 2]) { if k { return \"{x}😀\" } else { y' = x.w } }\nnet N { input x [n <= 4] // c\ny = x |> é(k: 3)[1:] }"
	for end := range text {
		at := e.edit("a.net", text[:end]+"‸")
		e.hover(at)
		e.hinted("a.net")
		e.complete(at)
		e.signature(at)
		e.definition(at)
		_, _ = e.rename(at, "z")
		if formatted := e.format("a.net"); len(strings.Fields(formatted)) < len(strings.Fields(text[:end])) {
			t.Errorf("formatting turns %q into %q", text[:end], formatted)
		}
	}
}

func TestFormatting(t *testing.T) {
	e := newEditor(t, nil)
	e.edit("a.net", "net N {input x[4];output y=dense( x,2 )}")
	if got := e.format("a.net"); got != sound {
		t.Errorf("got %q", got)
	}
}

func TestASessionSurvivesStrangeMessagesAndEndsWhenTold(t *testing.T) {
	e := newEditor(t, nil)
	must(0, e.conn.Notify(t.Context(), "$/unknown", nil))
	must(0, e.conn.Notify(t.Context(), protocol.MethodTextDocumentDidOpen, []int{1}))
	if _, err := e.rename(protocol.TextDocumentPositionParams{TextDocument: e.id("closed.net")}, "x"); err == nil {
		t.Error("a file that is not open was renamed in")
	}
	at := e.edit("a.net", sound)
	at.Position = protocol.Position{Line: 99, Character: 99}
	if got := e.hover(at); got != "" {
		t.Errorf("past the end there is %q", got)
	}
	for range 1000 { // a request that is answered at once must leave nothing behind
		must(0, e.server.Shutdown(t.Context()))
	}
	must(0, e.server.Exit(t.Context()))
	if err := <-e.served; err != nil {
		t.Error(err)
	}
}

// BenchmarkResNet18 times each answer from the edit before it, so that none comes from an earlier analysis.
func BenchmarkResNet18(b *testing.B) {
	text := strings.Replace(string(must(os.ReadFile("../../../examples/architectures/resnet18.net"))), "softmax(fc)", "softmax(‸fc)", 1)
	const name = "resnet18.net"
	for _, request := range []struct {
		name string
		ask  func(*editor)
	}{
		{"errors", func(e *editor) { e.analysed(name, text) }},
		{"hover", func(e *editor) { e.hover(e.edit(name, text)) }},
		{"hints", func(e *editor) { e.edit(name, text); e.hinted(name) }},
		{"completion", func(e *editor) { e.complete(e.edit(name, text)) }},
		{"definition", func(e *editor) { e.definition(e.edit(name, text)) }},
		{"rename", func(e *editor) { must(e.rename(e.edit(name, text), "logits")) }},
	} {
		b.Run(request.name, func(b *testing.B) {
			e := newEditor(b, confirming)
			for b.Loop() {
				request.ask(e)
			}
		})
	}
}
