package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

var confirming = &protocol.WorkspaceClientCapabilities{WorkspaceEdit: &protocol.WorkspaceEditClientCapabilities{
	DocumentChanges: new(true), ChangeAnnotationSupport: &protocol.ChangeAnnotationsSupportOptions{},
}}

func TestRenameChangesExactlyOneSymbol(t *testing.T) {
	e := newEditor(t, confirming)
	// Each @ is the symbol, which is named relu at first.
	for _, source := range []string{
		inNet("‸@ = relu(x)\n@ = @ |> relu\ns = \"😀{@}\"; output y = @"),
		"layer f(x, ‸@ = 1) { return relu(x) * @ }\nlayer g(relu) { return relu }\n" + inNet("output y = f(x, @: 2) + g(relu: x)"),
		"layer f(‸@) { y = @; gradient y { @' = -y' }; return y }\n" + inNet("output y = f(x)"),
		inNet("over ‸@ < 4 { y[@] = x[@] }\nrelu = y\noutput relu"),
		inNet("‸@ = x\noutput @\nentry other { input relu [2]; output z = relu }"),
		inNet("for i in range(2) { ‸@ = x }\noutput y = @"),
	} {
		edit := must(e.rename(e.edit("a.net", strings.ReplaceAll(source, "@", "relu")), "fresh"))
		want := strings.NewReplacer("@", "fresh", "‸", "").Replace(source)
		if got := e.applied("a.net", edit.Changes[e.id("a.net").URI]); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestRenameReachesClosedFiles(t *testing.T) {
	e := newEditor(t, nil)
	main := "import \"../blocks.net\"\r\n" + inNet("output y = block(x)")
	e.store("nets/main.net", "\ufeff"+main)
	e.store("unrelated.net", "import \"other.net\"\nlayer block(x) {")
	const blocks = "layer block(x) { inner = dense(x, 2); return inner }"

	edit := must(e.rename(e.edit("blocks.net", strings.Replace(blocks, "block", "‸block", 1)), "unit"))
	if got := e.applied("nets/main.net", edit.Changes[e.id("nets/main.net").URI]); len(edit.Changes) != 2 || got != strings.Replace(main, "block(", "unit(", 1) {
		t.Errorf("%d files change, and the net becomes %s", len(edit.Changes), got)
	}
	must(e.rename(e.edit("blocks.net", strings.Replace(blocks, "inner", "‸inner", 1)), "core"))
	if warning := <-e.messages; !strings.Contains(warning, "2 weights of main.net, as y.inner.weight to y.core.weight") {
		t.Errorf("the first warning is %q", warning)
	}
}

func TestRenameAsksBeforeItRenamesWeights(t *testing.T) {
	e := newEditor(t, confirming)
	for source, want := range map[string]string{
		inNet("‸h = dense(x, 2)\noutput y = h + sum(h.weight)"): "h.weight to code.weight",
		inNet("‸h = dense(x, 2, name: \"fc\")\noutput y = h"):   "",
		inNet("‸h = dense(missing, 2)\noutput y = h"):           "cannot tell",
	} {
		edit := must(e.rename(e.edit("a.net", source), "code"))
		note, isWarned := edit.ChangeAnnotations["weights"]
		asks := isWarned && *note.NeedsConfirmation && strings.Contains(*note.Description, want) && len(edit.DocumentChanges) == 1
		if asks != (want != "") {
			t.Errorf("%s\ngives %+v, want %q", source, edit, want)
		}
	}
}

func TestRenameRefusesToChangeTheMeaning(t *testing.T) {
	e := newEditor(t, nil)
	for _, c := range []struct{ source, newName, want string }{
		{inNet("output y = ‸relu(x)"), "z", "standard library"},
		{inNet("‸a = x\nb = 2 * x\noutput y = a + b"), "b", "already has a meaning"},
		{inNet("‸a = x\noutput y = a * pi"), "pi", "already has a meaning"},
		{"layer ‸f(x) { return tanh(x) }\n" + inNet("output y = f(x)"), "tanh", "already has a meaning"},
		{inNet("‸a = x\noutput y = a"), "two words", "cannot be a name"},
		{inNet("‸a = x\noutput y = a"), "training", "cannot be a name"},
		{inNet("‸a = x\noutput y = a"), "not", "keyword"},
		{inNet("‸a = x\noutput y = relu(a"), "b", "syntax errors"},
		{"layer f(x) { ‸a = dense(x, 2); return a }\n" + inNet("h = f(x)\noutput y = h + h.a.bias"), "b", "would cause an error"},
	} {
		if _, err := e.rename(e.edit("a.net", c.source), c.newName); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\nto %s gives %v, want %q", c.source, c.newName, err, c.want)
		}
	}
}
