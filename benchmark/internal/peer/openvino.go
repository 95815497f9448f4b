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

typedef struct { void *model, *request; } vino;
typedef struct { void *data; size_t size; } span;

static void *core;

// outcome returns NULL, or what went wrong.
static const char *outcome(int failed) { return failed ? FIND(ov_get_last_err_msg)() : NULL; }

static const char *vino_start(const char *path, ov_version *version) {
	const char *unloaded = load(path);
	return unloaded ? unloaded : outcome(FIND(ov_get_openvino_version)(version) || FIND(ov_core_create)(&core));
}

// Left to itself, OpenVINO computes in bfloat16 where the processor can.
static const char *vino_compile(vino *v, const char *path, const char *threads) {
	return outcome(FIND(ov_core_compile_model_from_file)(core, path, "CPU", 6, &v->model,
			"INFERENCE_PRECISION_HINT", "f32", "PERFORMANCE_HINT", "LATENCY", "INFERENCE_NUM_THREADS", threads) ||
		FIND(ov_compiled_model_create_infer_request)(v->model, &v->request));
}

// The request keeps the memory after the tensor's handle is freed.
static int take_memory(void *tensor, span *s) {
	int failed = FIND(ov_tensor_data)(tensor, &s->data) || FIND(ov_tensor_get_byte_size)(tensor, &s->size);
	FIND(ov_tensor_free)(tensor);
	return failed;
}

static const char *vino_input(vino *v, size_t index, span *s) {
	void *tensor;
	return outcome(FIND(ov_infer_request_get_input_tensor_by_index)(v->request, index, &tensor) || take_memory(tensor, s));
}

static const char *vino_output(vino *v, span *s) {
	void *tensor;
	return outcome(FIND(ov_infer_request_get_output_tensor)(v->request, &tensor) || take_memory(tensor, s));
}

static const char *vino_infer(vino *v) { return outcome(FIND(ov_infer_request_infer)(v->request)); }

static void vino_free(vino *v) {
	FIND(ov_infer_request_free)(v->request);
	FIND(ov_compiled_model_free)(v->model);
}
*/
import "C"

import (
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"github.com/netc/netc/benchmark/internal/session"
)

// OpenVINO loads libopenvino_c.
func OpenVINO(library string) (Peer, error) {
	var version C.ov_version
	if err := failure(C.vino_start(cString(library), &version)); err != nil {
		return Peer{}, err
	}
	release, _, _ := strings.Cut(C.GoString(version.build), "-")
	return Peer{"OpenVINO", release, openOpenVINO}, nil
}

func openOpenVINO(path string, input []byte) (session.Session, error) {
	var v C.vino
	threads := strconv.Itoa(runtime.GOMAXPROCS(0))
	if err := failure(C.vino_compile(&v, cString(path), cString(threads))); err != nil {
		return session.Session{}, err
	}
	var memory C.span
	for index := C.size_t(0); len(input) > 0; index++ {
		if err := failure(C.vino_input(&v, index, &memory)); err != nil {
			return session.Session{}, err
		}
		input = input[copy(bytesOf(memory), input):]
	}
	if err := failure(C.vino_output(&v, &memory)); err != nil {
		return session.Session{}, err
	}
	infer := func() error { return failure(C.vino_infer(&v)) }
	return session.Predicting(infer, session.As[float32](bytesOf(memory)), func() error {
		C.vino_free(&v)
		return nil
	})
}

func bytesOf(s C.span) []byte { return unsafe.Slice((*byte)(s.data), s.size) }
