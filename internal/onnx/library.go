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

static const api_base *open_library(const char *path, const char **error) {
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
	return get_base();
}

static const char *version_of(const api_base *base) { return base->get_version(); }
static const void *api_of(const api_base *base, unsigned version) { return base->get_api(version); }
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

// library is the entry point of a shared library, which stays loaded.
type library struct{ base *C.api_base }

// openLibrary gives access to a library before the binding loads it, because one that is too
// old would then print to stderr.
func openLibrary(path string) (library, error) {
	runtime.LockOSThread() // dlerror's message is thread-local
	defer runtime.UnlockOSThread()
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	var cause *C.char
	base := C.open_library(cPath, &cause)
	if base == nil {
		return library{}, errors.New(C.GoString(cause))
	}
	return library{base}, nil
}

func (l library) version() string { return C.GoString(C.version_of(l.base)) }

// api returns the table of functions, OrtApi, of a supported version.
func (l library) api() unsafe.Pointer { return C.api_of(l.base, minMinorVersion) }
