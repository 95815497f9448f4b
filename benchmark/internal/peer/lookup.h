#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Each file that includes this has a library of its own.
static void *library;

// FIND gives a declared function from that library, so that the linker never looks for it.
#define FIND(function) ((__typeof__(function) *)lookup(#function))

static inline void *lookup(const char *name) {
	void *address = dlsym(library, name);
	if (!address) {
		fprintf(stderr, "%s\n", dlerror());
		exit(1);
	}
	return address;
}

// load returns NULL, or why the library cannot be loaded.
static inline const char *load(const char *path) {
	library = dlopen(path, RTLD_NOW);
	return library ? NULL : dlerror();
}
