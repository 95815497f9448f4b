package lsp

import (
	"bytes"
	"os"
	"sync"
	"time"

	"go.lsp.dev/uri"

	"github.com/netc/netc/internal/input/tokenizer"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
)

// sources is the files at one moment: the editor's buffers, and the disk for the rest. It never changes.
type sources struct {
	buffers    map[string]buffer // by path
	tokenizers *tokenizerCache
}

// Source implements elaborate.Files. An editor does not count a byte order mark among a file's characters.
func (s *sources) Source(path string) ([]byte, error) {
	if b, isOpen := s.buffers[path]; isOpen {
		return []byte(b.text), nil
	}
	text, err := elaborate.ReadImport(path)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

// Tokenizer implements elaborate.Files.
func (s *sources) Tokenizer(path string, lowercases bool) (*ir.Tokenizer, error) {
	return s.tokenizers.read(path, lowercases)
}

func (s *sources) uriOf(path string) uri.URI {
	if b, isOpen := s.buffers[path]; isOpen {
		return b.uri
	}
	return uri.File(path)
}

// tokenizerCache saves reading megabytes of vocabulary at each keystroke.
type tokenizerCache struct {
	mu    sync.Mutex
	known map[tokenizerKey]cachedTokenizer
}

type tokenizerKey struct {
	path       string
	lowercases bool
}

type cachedTokenizer struct {
	modified time.Time
	read     func() (*ir.Tokenizer, error)
}

func (c *tokenizerCache) read(path string, lowercases bool) (*ir.Tokenizer, error) {
	var modified time.Time
	if info, err := os.Stat(path); err == nil {
		modified = info.ModTime()
	}
	key := tokenizerKey{path, lowercases}
	c.mu.Lock()
	cached, isKnown := c.known[key]
	if !isKnown || !cached.modified.Equal(modified) {
		cached = cachedTokenizer{modified, sync.OnceValues(func() (*ir.Tokenizer, error) { return tokenizer.Read(path, lowercases) })}
		c.known[key] = cached
	}
	c.mu.Unlock()
	return cached.read()
}
