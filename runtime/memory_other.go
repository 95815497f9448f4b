//go:build !(linux || darwin || freebsd || netbsd || dragonfly)

package runtime

import "os"

func mapFile(*os.File, int) []byte { return nil }
func unmapFile([]byte)             {}
func canMap(int) bool              { return true }
func adviseHugePages([]byte)       {}
func dropPages([]byte)             {}
