package peer

/*
#include <stdbool.h>
#include "lookup.h"

// llama.cpp's structures change from one release to the next. These only go from one of its functions to another,
// and in memory, so anything large enough stands for them.
typedef struct { uint64_t unread[128]; } structure;

void ggml_backend_load_all_from_path(const char *folder);
const char *ggml_version(void);
void llama_log_set(void (*log)(int level, const char *text, void *), void *);
structure llama_model_default_params(void), llama_context_default_params(void), llama_batch_get_one(int32_t *tokens, int32_t count);
void *llama_model_load_from_file(const char *path, structure), *llama_init_from_model(void *model, structure);
void *llama_model_get_vocab(void *model), *llama_get_memory(void *context);
int32_t llama_vocab_n_tokens(void *vocabulary), llama_decode(void *context, structure batch);
void llama_set_n_threads(void *context, int32_t for_a_token, int32_t for_a_prompt);
void llama_memory_clear(void *memory, bool data), llama_free(void *context), llama_model_free(void *model);
float *llama_get_logits_ith(void *context, int32_t token);

typedef struct { void *library, *model, *context; int32_t vocabulary; } llm;

static void log_errors(int level, const char *text, void *unused) {
	enum { error = 4 };
	if (level == error) fputs(text, stderr);
}

static const char *llm_start(void *library, const char *folder) {
	FROM(library, llama_log_set)(log_errors, NULL);
	FROM(library, ggml_backend_load_all_from_path)(folder);
	return FROM(library, ggml_version)();
}

static bool llm_open(llm *m, const char *path, int threads) {
	m->model = FROM(m->library, llama_model_load_from_file)(path, FROM(m->library, llama_model_default_params)());
	if (!m->model) return false;
	m->context = FROM(m->library, llama_init_from_model)(m->model, FROM(m->library, llama_context_default_params)());
	if (!m->context) return false;
	m->vocabulary = FROM(m->library, llama_vocab_n_tokens)(FROM(m->library, llama_model_get_vocab)(m->model));
	FROM(m->library, llama_set_n_threads)(m->context, threads, threads);
	return true;
}

static void llm_reset(llm *m) { FROM(m->library, llama_memory_clear)(FROM(m->library, llama_get_memory)(m->context), false); }

static float *llm_feed(llm *m, int32_t *tokens, int32_t count) {
	if (FROM(m->library, llama_decode)(m->context, FROM(m->library, llama_batch_get_one)(tokens, count))) return NULL;
	return FROM(m->library, llama_get_logits_ith)(m->context, -1);
}

static void llm_free(llm *m) {
	FROM(m->library, llama_free)(m->context);
	FROM(m->library, llama_model_free)(m->model);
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

// Llama loads libllama, and from beside it the kernels that suit the processor best.
func Llama(library string) (Peer, error) {
	handle, err := load(library)
	if err != nil {
		return Peer{}, err
	}
	version := C.GoString(C.llm_start(handle, cString(filepath.Dir(library))))
	open := func(path string, tokens []byte) (session.Session, error) {
		l := llama{&C.llm{library: handle}}
		if !C.llm_open(l.model, cString(path), C.int(runtime.GOMAXPROCS(0))) {
			return session.Session{}, fmt.Errorf("cannot load %s", path)
		}
		return session.Decoding(l, session.As[int32](tokens), l.free)
	}
	return Peer{"llama.cpp", "on ggml " + version, open}, nil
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
