// Faster paths for the functions of MuPDF and FreeType that take the most time in reading a
// page. On Linux the linker sends MuPDF's calls of f to __wrap_f, and ours of __real_f to f
// (see shortcuts_linux.go). Elsewhere the originals run, with the same results.
//
// go-fitz ships no headers for what is declared here, so check it when go-fitz is upgraded.
// TestShortcutsChangeNothing compares the results with and without the shortcuts.
#ifndef VLMOCR_SHORTCUTS_H
#define VLMOCR_SHORTCUTS_H

#include "binding.h"

// Of these structs only the leading fields are declared.
typedef struct { size_t size, base_size, len; int64_t i; float f; char *scratch; } token_buffer; // pdf_lexbuf
typedef struct { long faces, index, flags, style, glyphs; } ft_face;                              // FT_FaceRec
typedef struct pdf_cmap {
	void *storable[3];
	char name[32], parent_name[32];
	struct pdf_cmap *parent;
	int wmode, codespace_count;
	struct { int bytes; unsigned low, high; } codespaces[40];
	int range_count, range_capacity;
	struct { unsigned short low, high, out; } *ranges;
	int wide_count, wide_capacity;
	void *wide_ranges;
	int multiple_count;
} pdf_cmap;
typedef struct {
	void *storable[3];
	size_t size;
	fz_font *font;
	int flags;
	float metrics[6];
	pdf_cmap *encoding, *to_truetype;
	size_t glyph_count;
	unsigned short *glyphs;
	pdf_cmap *to_unicode;
} pdf_font_desc;

enum {
	PDF_TOK_OPEN_ARRAY = 2, PDF_TOK_CLOSE_ARRAY, PDF_TOK_OPEN_DICT, PDF_TOK_CLOSE_DICT,
	PDF_TOK_NAME = 8, PDF_TOK_INT, PDF_TOK_REAL, PDF_TOK_STRING, PDF_TOK_KEYWORD, PDF_TOK_R,
};

fz_buffer *pdf_load_raw_stream(fz_context *, pdf_obj *);
pdf_cmap *pdf_keep_cmap(fz_context *, pdf_cmap *);
void pdf_drop_cmap(fz_context *, pdf_cmap *);
size_t pdf_cmap_size(fz_context *, pdf_cmap *);
int FT_Get_Glyph_Name(ft_face *, unsigned, void *, unsigned);

#endif
