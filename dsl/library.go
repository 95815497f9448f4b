package dsl

import "embed"

// Library holds the standard library as library/*.net. Every file sees its names without an import.
//
//go:embed library/*.net
var Library embed.FS

// Models holds library/models/*.net: the architectures of Hugging Face folders, and the nets that put them to a task.
// A folder's source is its settings as constants, one architecture and one task.
//
//go:embed library/models/*.net
var Models embed.FS
