//go:build js

// Command wasm gives a page the function readDigit, from strokes to a reading, both as JSON.
package main

import (
	"encoding/json"
	"syscall/js"

	"github.com/netc/netc/examples/gallery/browser/reader"
	"github.com/netc/netc/examples/gallery/internal/must"
	"github.com/netc/netc/examples/gallery/internal/pen"
)

func main() {
	m := must.Get(reader.Load())
	js.Global().Set("readDigit", js.FuncOf(func(_ js.Value, args []js.Value) any {
		var strokes []pen.Stroke
		must.Succeed(json.Unmarshal([]byte(args[0].String()), &strokes))
		return string(must.Get(json.Marshal(must.Get(m.ReadStrokes(strokes)))))
	}))
	select {}
}
