// Package servetest sends the requests of the services' tests.
package servetest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/netc/netc/examples/gallery/internal/must"
)

func post(handler http.Handler, path, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return reply
}

// Call posts a value as JSON, and returns the reply.
func Call[Out, In any](t *testing.T, handler http.Handler, path string, in In) (out Out) {
	t.Helper()
	reply := post(handler, path, string(must.Get(json.Marshal(in))))
	if err := json.Unmarshal(reply.Body.Bytes(), &out); err != nil || reply.Code != http.StatusOK {
		t.Errorf("POST %s: %d %s", path, reply.Code, reply.Body)
	}
	return out
}

// Refuses checks that each body is a bad request, with a message that names its cause.
func Refuses(t *testing.T, handler http.Handler, path string, causes map[string]string) {
	t.Helper()
	for body, cause := range causes {
		if reply := post(handler, path, body); reply.Code != http.StatusBadRequest || !strings.Contains(reply.Body.String(), cause) {
			t.Errorf("POST %s %.40s: got %d %s, want a refusal with %q", path, body, reply.Code, reply.Body, cause)
		}
	}
}
