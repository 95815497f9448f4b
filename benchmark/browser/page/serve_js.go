package page

import (
	"runtime"
	"syscall/js"

	"github.com/netc/netc/benchmark/internal/session"
	rt "github.com/netc/netc/runtime"
)

// Serve gives the page's script the object netc, and never returns. Its functions return the text of an error, if there is one.
func Serve(nets ...Net) {
	var names []any
	for _, n := range nets {
		names = append(names, n.Name)
	}
	var current Session
	js.Global().Set("netc", map[string]any{
		"nets":    names,
		"version": runtime.Version() + " on " + rt.CurrentTarget().String(),

		// open(net, weights, examples, values)
		"open": fallible(func(args []js.Value) (err error) {
			current, err = nets[args[0].Int()].Open(bytesOf(args[1]), args[2].Int(), session.As[float32](bytesOf(args[3])))
			runtime.GC() // so that no turn pays for the loading
			return err
		}),

		// run(batch, first, count)
		"run": fallible(func(args []js.Value) error {
			batch, first, count := args[0].Int(), args[1].Int(), args[2].Int()
			for i := range count {
				if err := current.Run(batch, first+i); err != nil {
					return err
				}
			}
			return nil
		}),

		// outputs(batch)
		"outputs": js.FuncOf(func(_ js.Value, args []js.Value) any {
			content := session.As[byte](current.Outputs(args[0].Int()))
			array := js.Global().Get("Uint8Array").New(len(content))
			js.CopyBytesToJS(array, content)
			return array
		}),
	})
	select {}
}

func fallible(f func(args []js.Value) error) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		if err := f(args); err != nil {
			return err.Error()
		}
		return nil
	})
}

func bytesOf(array js.Value) []byte {
	content := make([]byte, array.Length())
	js.CopyBytesToGo(content, array)
	return content
}
