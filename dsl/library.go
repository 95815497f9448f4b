package dsl

import "embed"

// Library holds the standard library as library/*.net. Every file sees its names without an import.
//
//go:embed library/*.net
var Library embed.FS
