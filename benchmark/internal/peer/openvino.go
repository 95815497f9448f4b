package peer

/*
#include "lookup.h"

typedef struct { const char *build, *description; } ov_version;

int ov_get_openvino_version(ov_version *);
const char *ov_get_last_err_msg(void);
int ov_core_create(void **core);
int ov_core_compile_model_from_file(void *core, const char *path, const char *device, size_t properties, void **model, ...);
int ov_compiled_model_create_infer_request(void *model, void **request);
int ov_infer_request_get_input_tensor_by_index(void *request, size_t index, void **tensor);
int ov_infer_request_get_output_tensor(void *request, void **tensor);
int ov_infer_request_infer(void *request);
int ov_tensor_get_byte_size(void *tensor, size_t *size);
int ov_tensor_data(void *tensor, void **data);
void ov_tensor_free(void *), ov_infer_request_free(void *), ov_compiled_model_free(void *);

typedef struct { void *library, *core, *model, *request; } vino;
typedef struct { void *data; size_t size; } span;

static const char *vino_error(vino *v) { return FROM(v->library, ov_get_last_err_msg)(); }

static int vino_start(vino *v, ov_version *version) {
	return FROM(v->library, ov_get_openvino_version)(version) || FROM(v->library, ov_core_create)(&v->core);
}

// Left to itself, OpenVINO computes in bfloat16 where the processor can.
static int vino_compile(vino *v, const char *path, const char *threads) {
	return FROM(v->library, ov_core_compile_model_from_file)(v->core, path, "CPU", 6, &v->model,
			"INFERENCE_PRECISION_HINT", "f32", "PERFORMANCE_HINT", "LATENCY", "INFERENCE_NUM_THREADS", threads) ||
		FROM(v->library, ov_compiled_model_create_infer_request)(v->model, &v->request);
}

// The request keeps the memory after the tensor's handle is freed.
static int vino_memory(vino *v, void *tensor, span *s) {
	int failed = FROM(v->library, ov_tensor_data)(tensor, &s->data) || FROM(v->library, ov_tensor_get_byte_size)(tensor, &s->size);
	FROM(v->library, ov_tensor_free)(tensor);
	return failed;
}

static int vino_input(vino *v, size_t index, span *s) {
	void *tensor;
	return FROM(v->library, ov_infer_request_get_input_tensor_by_index)(v->request, index, &tensor) || vino_memory(v, tensor, s);
}

static int vino_output(vino *v, span *s) {
	void *tensor;
	return FROM(v->library, ov_infer_request_get_output_tensor)(v->request, &tensor) || vino_memory(v, tensor, s);
}

static int vino_infer(vino *v) { return FROM(v->library, ov_infer_request_infer)(v->request); }

static void vino_free(vino *v) {
	FROM(v->library, ov_infer_request_free)(v->request);
	FROM(v->library, ov_compiled_model_free)(v->model);
}
*/
import "C"

import (
	"errors"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"github.com/netc/netc/benchmark/internal/session"
)

// OpenVINO loads libopenvino_c.
func OpenVINO(library string) (Peer, error) {
	handle, err := load(library)
	if err != nil {
		return Peer{}, err
	}
	v := C.vino{library: handle}
	var version C.ov_version
	if err := vinoError(&v, C.vino_start(&v, &version)); err != nil {
		return Peer{}, err
	}
	release, _, _ := strings.Cut(C.GoString(version.build), "-")
	open := func(path string, input []byte) (session.Session, error) { return openVINO(v, path, input) }
	return Peer{"OpenVINO", release, open}, nil
}

func openVINO(v C.vino, path string, input []byte) (session.Session, error) {
	threads := strconv.Itoa(runtime.GOMAXPROCS(0))
	if err := vinoError(&v, C.vino_compile(&v, cString(path), cString(threads))); err != nil {
		return session.Session{}, err
	}
	var memory C.span
	for index := C.size_t(0); len(input) > 0; index++ {
		if err := vinoError(&v, C.vino_input(&v, index, &memory)); err != nil {
			return session.Session{}, err
		}
		input = input[copy(bytesOf(memory), input):]
	}
	if err := vinoError(&v, C.vino_output(&v, &memory)); err != nil {
		return session.Session{}, err
	}
	infer := func() error { return vinoError(&v, C.vino_infer(&v)) }
	return session.Predicting(infer, session.As[float32](bytesOf(memory)), func() error {
		C.vino_free(&v)
		return nil
	})
}

func bytesOf(s C.span) []byte { return unsafe.Slice((*byte)(s.data), s.size) }

func vinoError(v *C.vino, failed C.int) error {
	if failed != 0 {
		return errors.New(C.GoString(C.vino_error(v)))
	}
	return nil
}
