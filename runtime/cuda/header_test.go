package cuda

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// TestTheBindingAgreesWithTheHeader has a C compiler check each symbol, constant and offset against cuda.h.
func TestTheBindingAgreesWithTheHeader(t *testing.T) {
	ptxas, _ := exec.LookPath("ptxas")
	headers, _ := filepath.Glob(filepath.Join(filepath.Dir(ptxas), "../targets/*/include/cuda.h"))
	if _, err := exec.LookPath("gcc"); err != nil || headers == nil {
		t.Skip("gcc, or the toolkit with ptxas and cuda.h, is not installed")
	}
	source := "#include <stddef.h>\n#include <cuda.h>\n#define TEXT(x) #x\n#define EXPANDED(x) TEXT(x)\n"
	assert := func(format string, args ...any) {
		source += fmt.Sprintf("_Static_assert(%s, %[1]q);\n", fmt.Sprintf(format, args...))
	}
	for _, symbol := range symbols {
		name, _, _ := strings.Cut(symbol, "_v")
		assert("sizeof(&%s) && !__builtin_strcmp(EXPANDED(%[1]s), %q)", name, symbol)
	}
	for name, value := range map[string]int{
		"CUDA_ERROR_OUT_OF_MEMORY":                        errorOutOfMemory,
		"CUDA_ERROR_NOT_READY":                            errorNotReady,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR":    attributeCapabilityMajor,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR":    attributeCapabilityMinor,
		"CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES": attributeDynamicShared,
		"CU_JIT_ERROR_LOG_BUFFER":                         jitErrorLog,
		"CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES":              jitErrorLogBytes,
		"CU_MEMHOSTALLOC_PORTABLE":                        hostPortable,
		"CU_MEMHOSTALLOC_DEVICEMAP":                       hostDeviceMap,
		"CU_STREAM_NON_BLOCKING":                          streamNonBlocking,
		"CU_EVENT_DISABLE_TIMING":                         eventDisableTiming,
		"sizeof(CUjit_option)":                            4,
		"sizeof(CUresult)":                                4,
	} {
		assert("%s == %d", name, value)
	}
	params := reflect.TypeFor[kernelNodeParams]()
	assert("sizeof(CUDA_KERNEL_NODE_PARAMS_v2) == %d", params.Size())
	for i, name := range []string{"func", "gridDimX", "blockDimX", "sharedMemBytes", "kernelParams", "extra", "kern", "ctx"} {
		assert("offsetof(CUDA_KERNEL_NODE_PARAMS_v2, %s) == %d", name, params.Field(i).Offset)
	}

	command := exec.Command("gcc", "-fsyntax-only", "-I", filepath.Dir(headers[0]), "-x", "c", "-")
	command.Stdin = strings.NewReader(source)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
