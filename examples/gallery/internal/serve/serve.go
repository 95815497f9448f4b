// Package serve is the HTTP plumbing that the services share.
package serve

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/netc/netc/examples/gallery/internal/must"
)

var address = flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")

// Forever serves on the address of the -listen flag. Pages of other sites cannot post to it.
func Forever(handler http.Handler) {
	listener := must.Get(net.Listen("tcp", *address))
	log.Printf("serving on http://%s", listener.Addr())
	server := http.Server{Handler: http.NewCrossOriginProtection().Handler(handler), ReadTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}

// ErrInternal marks an error that is not the fault of the request.
var ErrInternal = errors.New("internal error")

// JSON makes a handler of a function with the form of Predict.
func JSON[In, Out any](answer func(*In, *Out) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch reply, err := call(answer, http.MaxBytesReader(w, r.Body, 1<<16)); {
		case errors.Is(err, ErrInternal):
			http.Error(w, err.Error(), http.StatusInternalServerError)
		case err != nil:
			http.Error(w, err.Error(), http.StatusBadRequest)
		default:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, "%s\n", reply)
		}
	}
}

func call[In, Out any](answer func(*In, *Out) error, body io.Reader) ([]byte, error) {
	request, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	in, out := new(In), new(Out)
	if err := json.Unmarshal(request, in); err != nil {
		return nil, err
	}
	if err := answer(in, out); err != nil {
		return nil, err
	}
	return json.Marshal(out)
}
