#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// FROM gives a declared function from a loaded library, so that the linker never looks for it.
#define FROM(library, function) ((__typeof__(function) *)lookup(library, #function))

static inline void *lookup(void *library, const char *name) {
	void *address = dlsym(library, name);
	if (!address) {
		fprintf(stderr, "%s\n", dlerror());
		exit(1);
	}
	return address;
}
