package binding

// The functions that shortcuts.h describes.

/*
#cgo LDFLAGS: -Wl,--wrap=pdf_lex
#cgo LDFLAGS: -Wl,--wrap=pdf_load_stream -Wl,--wrap=pdf_load_embedded_cmap -Wl,--wrap=pdf_load_to_unicode
#cgo LDFLAGS: -Wl,--wrap=ft_name_index -Wl,--wrap=FT_Get_Name_Index -Wl,--wrap=FT_Done_Face -Wl,--wrap=fz_unicode_from_glyph_name
#cgo LDFLAGS: -Wl,--wrap=fz_bound_glyph -Wl,--wrap=fz_bound_text
#include "binding.h"
*/
import "C"

// useShortcuts lets a test compare the results with and without them.
func useShortcuts(on bool) error {
	err := start()
	if C.vo_shortcuts = 0; on {
		C.vo_shortcuts = 1
	}
	return err
}
