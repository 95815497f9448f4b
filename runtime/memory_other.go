//go:build !linux

package runtime

func adviseHugePages([]byte) {}
