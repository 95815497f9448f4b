package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"time"

	"github.com/netc/netc/benchmark/internal/command"
	"github.com/netc/netc/benchmark/internal/report"
)

// outcome is what the page posts when it has finished.
type outcome struct {
	report.Results
	Error string
}

// visit opens the site in a headless browser, and waits for its results.
func visit(site string) (report.Results, error) {
	ctx, finish := context.WithCancel(context.Background())
	defer finish()
	outcomes := make(chan outcome, 1)
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(site)))
	mux.HandleFunc("POST /outcome", func(_ http.ResponseWriter, r *http.Request) {
		var o outcome
		if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
			o.Error = err.Error()
		}
		outcomes <- o
		finish()
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	err := browse(ctx, server.URL)
	select {
	case o := <-outcomes:
		if o.Error != "" {
			return o.Results, errors.New(o.Error)
		}
		o.Threads = 1
		o.Processor = report.ThisMachine().Processor
		return o.Results, nil
	default:
		return report.Results{}, errors.Join(fmt.Errorf("%s ended before the page had finished", *chromium), err)
	}
}

// browse shows a page until the context ends.
func browse(ctx context.Context, address string) error {
	profile, err := os.MkdirTemp("", "netc-chromium")
	if err != nil {
		return err
	}
	defer os.RemoveAll(profile)
	browser := exec.CommandContext(ctx, *chromium, "--headless", "--disable-background-networking", "--user-data-dir="+profile, address)
	if os.Geteuid() == 0 { // Chromium has no sandbox for root, and starts only if that is said
		browser.Args = append(browser.Args, "--no-sandbox")
	}
	browser.Cancel = func() error { return browser.Process.Signal(os.Interrupt) }
	browser.WaitDelay = 2 * time.Second
	return command.Execute(browser)
}
