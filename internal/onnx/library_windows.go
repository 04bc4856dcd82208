//go:build cgo

package onnx

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// How a user gets the library. The set-up script needs a Unix shell.
const (
	Remedy     = "unpack a release of ONNX Runtime and name its onnxruntime.dll with --onnxruntime"
	cudaRemedy = "name the onnxruntime.dll of ONNX Runtime's GPU release with --onnxruntime"
)

// loadFunction loads a shared library, and returns one of its functions or nil.
func loadFunction(path, name string) (unsafe.Pointer, error) {
	handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_WITH_ALTERED_SEARCH_PATH)
	if err != nil {
		return nil, err
	}
	address, _ := windows.GetProcAddress(handle, name) // 0 if it is missing
	return unsafe.Add(nil, address), nil
}
