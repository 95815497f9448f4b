package engine

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/netc/netc/ir"
)

const (
	keepUnused = 7 * 24 * time.Hour
	cacheLimit = 1 << 30     // bytes
	inUse      = time.Minute // so soon after its last use, another command may be about to start a child
)

// cachedChild returns the path of the child for a model, and builds it first if the cache lacks it.
// Concurrent commands do not wait for each other: each builds in a folder of its own and moves the result into place.
func cachedChild(model *ir.Model, v variant) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	sweep(cache)
	var child string
	for _, serving := range v.servedBy() {
		key, err := cacheKey(model, serving)
		if err != nil {
			return "", err
		}
		child = filepath.Join(cache, key+".exe") // only Windows needs the extension, but it does no harm elsewhere
		if touch(child) {
			return child, nil
		}
	}
	defer trim(cache, cacheLimit)
	return child, buildChild(model, v, cache, child)
}

// touch marks an entry of the cache as used, and reports whether it exists.
func touch(path string) bool {
	now := time.Now()
	return os.Chtimes(path, now, now) == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// CacheHome returns the folder for all that netc caches. It may not exist yet.
func CacheHome() (string, error) {
	if dir := os.Getenv("NETC_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "netc"), err
}

// cacheDir returns a folder that holds only netc's files and that no other user can touch, since netc runs what is in it.
func cacheDir() (dir string, err error) {
	dir, err = CacheHome()
	dir = filepath.Join(dir, fmt.Sprint("netc-builds-", max(os.Getuid(), 0)))
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if info, missing := os.Lstat(dir); err == nil && (missing != nil || !info.IsDir() || !isPrivate(info)) {
		err = fmt.Errorf("%s is not a folder that only you can use", dir)
	}
	if err != nil {
		return "", fmt.Errorf("%w; set NETC_CACHE to a folder for netc's builds", err)
	}
	return filepath.Abs(dir)
}

// trim removes what has long been unused, and then
// the least recently used children beyond a limit in bytes. Failing to does no harm.
func trim(cache string, limit int64) {
	entries, _ := os.ReadDir(cache)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != workLockName {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos {
		limit -= info.Size()
		if age := time.Since(info.ModTime()); age > keepUnused || limit < 0 && age > inUse && !info.IsDir() {
			_ = os.RemoveAll(filepath.Join(cache, info.Name()))
		}
	}
}

// cacheKey covers all that a child is made from: netc's own executable, which holds the compiler and
// the runtime, the variant and the model. The model stands for its source, whatever files that spans.
func cacheKey(model *ir.Model, v variant) (string, error) {
	self, err := fingerprint()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, self, v)
	describe(hash, model)
	return fmt.Sprintf("%.16x", hash.Sum(nil)), nil
}

// fingerprint tells netc's executable from any other.
var fingerprint = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	executable, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer executable.Close()
	checksum := crc32.NewIEEE() // SHA-256 would take as long as all the rest of a short command
	size, err := io.Copy(checksum, executable)
	return fmt.Sprint(size, checksum.Sum32()), err
})
