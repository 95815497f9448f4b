package peer

/*
#include <stdbool.h>
#include "lookup.h"

// llama.cpp's structures change from one release to the next. These only go from one of its functions to another,
// and in memory, so anything large enough stands for them.
typedef struct { uint64_t unread[128]; } structure;

void ggml_backend_load_all_from_path(const char *folder), *ggml_backend_load(const char *path);
const char *ggml_version(void);
void llama_log_set(void (*log)(int level, const char *text, void *), void *);
structure llama_model_default_params(void), llama_context_default_params(void), llama_batch_get_one(int32_t *tokens, int32_t count);
void *llama_model_load_from_file(const char *path, structure), *llama_init_from_model(void *model, structure);
void *llama_model_get_vocab(void *model), *llama_get_memory(void *context);
int32_t llama_vocab_n_tokens(void *vocabulary), llama_decode(void *context, structure batch);
void llama_set_n_threads(void *context, int32_t for_a_token, int32_t for_a_prompt);
void llama_memory_clear(void *memory, bool data), llama_free(void *context), llama_model_free(void *model);
float *llama_get_logits_ith(void *context, int32_t token);

typedef struct { void *model, *context; int32_t vocabulary; } llm;

static void log_errors(int level, const char *text, void *unused) {
	enum { error = 4 };
	if (level == error) fputs(text, stderr);
}

static const char *llm_load(const char *path) { return load(path); }

// Without a file of kernels, llama.cpp takes the best in the folder.
static bool llm_start(const char *folder, const char *kernels) {
	FIND(llama_log_set)(log_errors, NULL);
	if (kernels) return FIND(ggml_backend_load)(kernels);
	FIND(ggml_backend_load_all_from_path)(folder);
	return true;
}

static const char *llm_version(void) { return FIND(ggml_version)(); }

static bool llm_open(llm *m, const char *path, int threads) {
	m->model = FIND(llama_model_load_from_file)(path, FIND(llama_model_default_params)());
	if (!m->model) return false;
	m->context = FIND(llama_init_from_model)(m->model, FIND(llama_context_default_params)());
	if (!m->context) return false;
	m->vocabulary = FIND(llama_vocab_n_tokens)(FIND(llama_model_get_vocab)(m->model));
	FIND(llama_set_n_threads)(m->context, threads, threads);
	return true;
}

static void llm_reset(llm *m) { FIND(llama_memory_clear)(FIND(llama_get_memory)(m->context), false); }

static float *llm_feed(llm *m, int32_t *tokens, int32_t count) {
	if (FIND(llama_decode)(m->context, FIND(llama_batch_get_one)(tokens, count))) return NULL;
	return FIND(llama_get_logits_ith)(m->context, -1);
}

static void llm_free(llm *m) {
	FIND(llama_free)(m->context);
	FIND(llama_model_free)(m->model);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"unsafe"

	"github.com/netc/netc/benchmark/internal/session"
)

// Llama loads libllama, and from beside it the kernels for a processor, such as haswell. For "" it takes the best.
func Llama(library, processor string) (Peer, error) {
	if err := failure(C.llm_load(cString(library))); err != nil {
		return Peer{}, err
	}
	folder := filepath.Dir(library)
	var kernels *C.char
	if processor != "" {
		kernels = cString(filepath.Join(folder, "libggml-cpu-"+processor+".so"))
	}
	if !C.llm_start(cString(folder), kernels) {
		return Peer{}, fmt.Errorf("cannot load %s", C.GoString(kernels))
	}
	return Peer{"llama.cpp", "on ggml " + C.GoString(C.llm_version()), openLlama}, nil
}

func openLlama(path string, tokens []byte) (session.Session, error) {
	l := llama{new(C.llm)}
	if !C.llm_open(l.model, cString(path), C.int(runtime.GOMAXPROCS(0))) {
		return session.Session{}, fmt.Errorf("cannot load %s", path)
	}
	return session.Decoding(l, session.As[int32](tokens), l.free)
}

type llama struct{ model *C.llm }

func (l llama) Reset() { C.llm_reset(l.model) }

func (l llama) Feed(tokens []int32) ([]float32, error) {
	logits := C.llm_feed(l.model, (*C.int32_t)(&tokens[0]), C.int32_t(len(tokens)))
	if logits == nil {
		return nil, errors.New("llama_decode failed")
	}
	return unsafe.Slice((*float32)(logits), l.model.vocabulary), nil
}

func (l llama) free() error {
	C.llm_free(l.model)
	return nil
}
