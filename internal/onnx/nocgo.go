//go:build !cgo

package onnx

// The name is deliberately undefined, so that the compiler's error shows it.
var _ = vlmocr_needs_cgo__install_a_C_compiler_and_set_CGO_ENABLED_to_1
