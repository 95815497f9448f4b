package conformance

import "embed"

// Driver holds the source of package driver, which netc verify builds beside a user's model.
//
//go:embed driver/*.go
var Driver embed.FS
