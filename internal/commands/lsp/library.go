package lsp

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/lsp/symbols"
	"github.com/netc/netc/runtime/atomicfile"
)

// load returns an open document. A faithful copy of one of the library's files stands for that file.
func load(loader *symbols.Loader, files *sources, at string) *symbols.File {
	for _, file := range symbols.Library() {
		if path.Base(file.Path) == filepath.Base(at) && file.Text == files.buffers[at].text {
			return file
		}
	}
	return loader.Load(at)
}

// unpack writes a file of the library, which lives inside netc, to where an editor can open it.
// Its folder is named by its text, so that several releases can share the cache.
func unpack(file *symbols.File) (string, error) {
	cache, err := engine.CacheHome()
	if err != nil {
		return "", fmt.Errorf("%w; set NETC_CACHE to a folder for a copy of the library", err)
	}
	sum := sha256.Sum256([]byte(file.Text))
	copied := filepath.Join(cache, "library", hex.EncodeToString(sum[:6]), path.Base(file.Path))
	if text, err := os.ReadFile(copied); err == nil && string(text) == file.Text {
		return copied, nil
	}
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
		return "", err
	}
	if err := atomicfile.WriteFile(copied, []byte(file.Text)); err != nil {
		return "", err
	}
	return copied, os.Chmod(copied, 0o444) // a change to it would have no effect
}
