package emulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// A Machine is what the emulated driver presents. A field left at zero describes one working H100.
type Machine struct {
	// Cards is their number, or negative for none.
	Cards int
	// Capability is a card's compute capability, such as 75.
	Capability int
	// Memory is the bytes on each card.
	Memory int
	// DriverVersion is the CUDA version, such as 11020 for 11.2.
	DriverVersion int
	// CallLog names a file that gains a line for each call of the driver.
	CallLog string
}

// MachineVariable is the environment variable that gives the emulated driver its [Machine], in JSON.
const MachineVariable = "NETC_TEST_MACHINE"

// Driver returns the environment variables with which a child process finds such a machine. The zero Machine is the
// real one when tests are [OnHardware]. The test is skipped if the emulated driver cannot be built here.
func Driver(t testing.TB, m Machine) []string {
	t.Helper()
	if m == (Machine{}) && OnHardware() {
		return nil
	}
	description, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	search := strings.TrimSuffix(filepath.Dir(Library(t))+":"+os.Getenv("LD_LIBRARY_PATH"), ":")
	return []string{"LD_LIBRARY_PATH=" + search, MachineVariable + "=" + string(description)}
}

// Library returns the path of the emulated libcuda.so.1.
func Library(t testing.TB) string {
	t.Helper()
	_, err := exec.LookPath(cmp.Or(os.Getenv("CC"), "gcc"))
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("the emulated CUDA driver needs Linux and a C compiler")
	}
	path, err := buildLibrary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Tests may change their directory before they ask for the library.
var startingDirectory, _ = os.Getwd()

// buildLibrary links once for all test processes, into a folder named after the package's build ID.
var buildLibrary = sync.OnceValues(func() (string, error) {
	id, err := goTool("list", "-export", "-f", "{{.BuildID}}")
	if err != nil {
		return "", err
	}
	folder := filepath.Join(os.TempDir(), "netc-libcuda-"+filepath.Base(id))
	err = os.MkdirAll(folder, 0o700)
	if err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	err = lock.Lock()
	if err != nil {
		return "", err
	}
	defer lock.Close() //nolint:errcheck // the end of the process unlocks it too

	path := filepath.Join(folder, "libcuda.so.1")
	_, err = goTool("build", "-buildmode=c-shared", "-o", path)
	return path, err
})

func goTool(arguments ...string) (string, error) {
	const library = "github.com/netc/netc/internal/tests/emulator/libcuda"
	command := exec.Command("go", append(arguments, "-tags=libcuda", library)...)
	command.Dir = startingDirectory
	command.Env = append(command.Environ(), "CGO_ENABLED=1")
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("building the emulated CUDA driver: %w\n%s", err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}
