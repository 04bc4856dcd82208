package binding

// #include "binding.h"
import "C"

import "vlmocr/internal/formula/mathfont"

//export vo_is_math_font
func vo_is_math_font(name *C.char) C.int {
	if mathfont.Identify(C.GoString(name)).Role != mathfont.Text {
		return 1
	}
	return 0
}
