package onnx

/*
// The layout of OrtApiBase is the same in every version.
typedef struct {
	const void *(*get_api)(unsigned);
	const char *(*get_version)(void);
} api_base;

static const api_base *base_of(void *get_base) { return ((const api_base *(*)(void))get_base)(); }
static const char *version_of(const api_base *base) { return base->get_version(); }
static const void *api_of(const api_base *base, unsigned version) { return base->get_api(version); }
*/
import "C"

import (
	"errors"
	"unsafe"
)

// library is the entry point of a shared library, which stays loaded.
type library struct{ base *C.api_base }

// openLibrary gives access to a library before the binding loads it, because one that is too
// old would then print to stderr.
func openLibrary(path string) (library, error) {
	getBase, err := loadFunction(path, "OrtGetApiBase")
	if err != nil {
		return library{}, err
	}
	if getBase == nil {
		return library{}, errors.New("it is some other library")
	}
	return library{C.base_of(getBase)}, nil
}

func (l library) version() string { return C.GoString(C.version_of(l.base)) }

// api returns the table of functions, OrtApi, of a supported version.
func (l library) api() unsafe.Pointer { return C.api_of(l.base, minMinorVersion) }
