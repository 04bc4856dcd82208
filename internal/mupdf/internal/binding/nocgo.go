//go:build !cgo

package binding

// The name is undefined, so that the compiler prints it.
var _ = vlmocr_needs_cgo__install_a_C_compiler_and_set_CGO_ENABLED_to_1
