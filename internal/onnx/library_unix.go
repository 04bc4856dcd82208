//go:build unix

package onnx

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

// How a user gets the library, whether from a release archive or from a checkout.
const (
	Remedy     = "run vlmocr-setup-ocr (in a checkout, make setup-ocr)"
	cudaRemedy = "run vlmocr-setup-ocr cuda (in a checkout, make setup-ocr DEVICE=cuda)"
)

// loadFunction loads a shared library, and returns one of its functions or nil.
func loadFunction(path, name string) (unsafe.Pointer, error) {
	runtime.LockOSThread() // dlerror's message is thread-local
	defer runtime.UnlockOSThread()
	cPath, cName := C.CString(path), C.CString(name)
	defer C.free(unsafe.Pointer(cPath))
	defer C.free(unsafe.Pointer(cName))
	handle := C.dlopen(cPath, C.RTLD_LAZY)
	if handle == nil {
		return nil, errors.New(C.GoString(C.dlerror()))
	}
	return C.dlsym(handle, cName), nil
}
