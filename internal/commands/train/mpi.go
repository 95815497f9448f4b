package train

import (
	"cmp"
	"os"
)

// isShared reports whether mpirun has started other processes for the same run.
func isShared() bool { return cmp.Or(os.Getenv("OMPI_COMM_WORLD_SIZE"), "1") != "1" }

// IsHelper reports whether this process only computes, while another one reports and saves.
func IsHelper() bool { return isShared() && os.Getenv("OMPI_COMM_WORLD_RANK") != "0" }
