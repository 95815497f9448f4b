// Package netc holds the source of the packages that programs import, which the netc command copies into their modules.
// The command itself is in cmd/netc.
package netc

import "embed"

// Module is the path of netc's Go module.
const Module = "github.com/netc/netc"

// Libraries are the folders of the packages that programs import. None imports another, or any part of the compiler.
var Libraries = []string{"runtime", "images", "lbfgs", "mpi"}

// Source holds the Libraries.
//
//go:embed runtime images/*.go lbfgs/*.go mpi/*.go
var Source embed.FS
