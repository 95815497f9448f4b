// Command service reads digits over HTTP, with a model that go generate embeds in the binary.
package main

import (
	"flag"
	"fmt"
	"net/http"

	"github.com/netc/netc/examples/gallery/internal/must"
	"github.com/netc/netc/examples/gallery/internal/serve"
)

//go:generate go tool netc build ../../digits/model.net -o . --runtime github.com/netc/netc/runtime

func main() {
	flag.Parse()
	serve.Forever(routes(must.Get(Load())))
}

// routes shares one model among all requests, which needs neither a lock nor a pool.
func routes(m *Model) http.Handler {
	mux, digest := http.NewServeMux(), m.Digest()
	mux.Handle("POST /predict", serve.JSON(m.Predict))
	mux.HandleFunc("GET /digest", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, digest) })
	return mux
}
