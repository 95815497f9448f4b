package main

import (
	"os"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/rogpeppe/go-internal/testscript"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/netc/netc/internal/onnxpb"
)

// scriptCommands are what sessions have beside testscript's own.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){"onnx": encodeGraphs, "paste": pasteHints}

// encodeGraphs turns each NAME.graph, a graph in protobuf's text format, into NAME.onnx.
func encodeGraphs(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		var model onnxpb.ModelProto
		ts.Check(prototext.Unmarshal([]byte("opset_import {version: 19} graph {"+ts.ReadFile(name+".graph")+"}"), &model))
		content, err := proto.Marshal(&model)
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(name+".onnx"), content, 0o600))
	}
}

var hint = regexp.MustCompile(`(?m)\badd\b.*:\n\t(--.*)$`)

// pasteHints runs a command that must fail with hints, and then in a shell with each of them, where it must succeed.
// Its output is the hints, and what those runs print.
func pasteHints(ts *testscript.TestScript, _ bool, command []string) {
	if ts.Exec(command[0], command[1:]...) == nil {
		ts.Fatalf("the command succeeded")
	}
	hints := hint.FindAllStringSubmatch(ts.ReadFile("stderr"), -1)
	if hints == nil {
		ts.Fatalf("the error has no hint")
	}
	var printed []string
	for _, match := range hints {
		ts.Check(ts.Exec("sh", "-c", shellescape.QuoteCommand(command)+" "+match[1]))
		printed = append(printed, match[1]+"\n"+ts.ReadFile("stdout"))
	}
	_, err := ts.Stdout().Write([]byte(strings.Join(printed, "")))
	ts.Check(err)
}
