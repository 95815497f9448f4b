//go:build !unix

package engine

import "io/fs"

// isPrivate trusts the access list that a folder inherits from the user's own.
func isPrivate(fs.FileInfo) bool { return true }
