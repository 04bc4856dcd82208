package onnx

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

// The layout of OrtApiBase is the same in every version.
typedef struct {
	const void *(*get_api)(unsigned);
	const char *(*get_version)(void);
} api_base;

static const char *library_version(const char *path, const char **error) {
	void *library = dlopen(path, RTLD_LAZY);
	if (!library) {
		*error = dlerror();
		return NULL;
	}
	const api_base *(*get_base)(void) = dlsym(library, "OrtGetApiBase");
	if (!get_base) {
		*error = "it is some other library";
		return NULL;
	}
	return get_base()->get_version();
}
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

// libraryVersion reads a library's version before the binding loads it, because a library that
// is too old would then print to stderr.
func libraryVersion(path string) (string, error) {
	runtime.LockOSThread() // dlerror's message is thread-local
	defer runtime.UnlockOSThread()
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	var cause *C.char
	version := C.library_version(cPath, &cause)
	if version == nil {
		return "", errors.New(C.GoString(cause))
	}
	return C.GoString(version), nil
}
