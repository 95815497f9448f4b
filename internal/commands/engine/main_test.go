package engine

import (
	"testing"

	"github.com/netc/netc/internal/tests/builds"
)

func TestMain(m *testing.M) { builds.Run(m) }
