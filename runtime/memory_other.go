//go:build !(linux || darwin || freebsd || netbsd || dragonfly)

package runtime

import "os"

func mapFile(*os.File, int) []byte { return nil }
func unmapFile([]byte)             {}
func adviseHugePages([]byte)       {}
func dropPages([]byte)             {}
