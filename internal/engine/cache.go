package engine

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/netc/netc/ir"
)

const (
	entryPrefix = "netc-child-" // marks what is netc's, should the cache be a folder with other things in it
	keepUnused  = 7 * 24 * time.Hour
)

// cachedChild returns the path of the child for a model, and builds it first if the cache lacks it.
// Concurrent commands need no lock: each builds in a folder of its own and moves the result into place.
func cachedChild(model *ir.Model) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set NETC_CACHE to a folder for netc's builds", err)
	}
	key, err := cacheKey(model)
	if err != nil {
		return "", err
	}
	// Only Windows needs the extension, but it does no harm elsewhere.
	child := filepath.Join(cache, entryPrefix+key+".exe")
	if now := time.Now(); os.Chtimes(child, now, now) == nil {
		return child, nil
	}
	trim(cache)
	work, err := os.MkdirTemp(cache, entryPrefix)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	built := filepath.Join(work, "child.exe")
	if err := buildChild(model, work, built); err != nil {
		return "", err
	}
	if err := os.Rename(built, child); err != nil {
		// Windows cannot replace a child that another command has just built and started.
		if _, absent := os.Stat(child); absent != nil {
			return "", err
		}
	}
	return child, nil
}

func cacheDir() (string, error) {
	dir := os.Getenv("NETC_CACHE")
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(user, "netc")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// trim removes children that have long been unused, and what interrupted builds left. Failing to does no harm.
func trim(cache string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), entryPrefix) && time.Since(info.ModTime()) > keepUnused {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}

// cacheKey covers all that a child is made from: netc's own executable, which holds the compiler and
// the runtime, and the model. The model stands for its source, whatever files that spans.
func cacheKey(model *ir.Model) (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	executable, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer executable.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, executable); err != nil {
		return "", err
	}
	describe(hash, model)
	return fmt.Sprintf("%.16x", hash.Sum(nil)), nil
}
