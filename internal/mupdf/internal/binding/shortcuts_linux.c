// Faster replacements for a few functions that take a fifth of the time of reading a short
// document. The linker sends MuPDF's calls here (see binding.go); elsewhere than on
// Linux the originals run, with the same results. They do in any process that is no
// worker too, as a host program may use go-fitz from many threads.
#include <stdlib.h>
#include <string.h>

#include "binding.h"

// The leading fields of FreeType's FT_FaceRec.
typedef struct { long faces, index, flags, style, glyphs; } ft_face;

int FT_Get_Glyph_Name(ft_face *, unsigned, void *, unsigned);
unsigned __real_FT_Get_Name_Index(ft_face *, const char *);
int __real_FT_Done_Face(ft_face *);
int __real_fz_unicode_from_glyph_name(const char *);
fz_rect __real_fz_bound_glyph(fz_context *, fz_font *, int, fz_matrix);
fz_rect __real_fz_bound_text(fz_context *, const fz_text *, const fz_stroke_state *, fz_matrix);

#define MAX_NAME 64
// Only fonts with one-byte codes are searched by name, and few have more glyphs.
#define MAX_GLYPHS 4096

static ft_face *hashed_face;
static uint32_t name_hashes[MAX_GLYPHS];

static uint32_t fnv1a(const char *s) {
	uint32_t hash = 2166136261u;
	while (*s)
		hash = (hash ^ (unsigned char)*s++) * 16777619u;
	return hash;
}

static const char *glyph_name(ft_face *face, unsigned glyph) {
	static char name[MAX_NAME];
	return FT_Get_Glyph_Name(face, glyph, name, sizeof name) ? "" : name;
}

// MuPDF asks for some hundred names of each font, and for each one FreeType decodes
// every name that the font has.
unsigned __wrap_FT_Get_Name_Index(ft_face *face, const char *name) {
	if (!vo_ctx || !face || face->glyphs > MAX_GLYPHS || !name || !*name || strlen(name) >= MAX_NAME - 1)
		return __real_FT_Get_Name_Index(face, name);
	for (long glyph = 0; face != hashed_face && glyph < face->glyphs; glyph++)
		name_hashes[glyph] = fnv1a(glyph_name(face, glyph));
	hashed_face = face;
	uint32_t hash = fnv1a(name);
	for (long glyph = 0; glyph < face->glyphs; glyph++)
		if (name_hashes[glyph] == hash && !strcmp(glyph_name(face, glyph), name))
			return glyph;
	return 0;
}

int __wrap_FT_Done_Face(ft_face *face) {
	if (vo_ctx && face == hashed_face)
		hashed_face = NULL; // the next face may get its address
	return __real_FT_Done_Face(face);
}

// A power of two, several times the number of names in the standard encodings.
#define NAME_CACHE_SIZE 4096
#define MAX_CACHED_NAME 28

// MuPDF searches Adobe's glyph list for each code of each font, mostly for the same names.
int __wrap_fz_unicode_from_glyph_name(const char *name) {
	static struct { char name[MAX_CACHED_NAME]; int unicode; } cache[NAME_CACHE_SIZE];
	if (!vo_ctx || !*name || strlen(name) >= MAX_CACHED_NAME)
		return __real_fz_unicode_from_glyph_name(name);
	uint32_t slot = fnv1a(name) % NAME_CACHE_SIZE;
	if (strcmp(cache[slot].name, name)) {
		cache[slot].unicode = __real_fz_unicode_from_glyph_name(name);
		strcpy(cache[slot].name, name);
	}
	return cache[slot].unicode;
}

// MuPDF loads each glyph's outline to bound the area that a text may paint. When
// nothing is painted, any box that is large enough will do.
fz_rect __wrap_fz_bound_glyph(fz_context *ctx, fz_font *font, int glyph, fz_matrix trm) {
	static const fz_rect ample = {-4, -4, 5, 5}; // ems
	if (ctx == vo_ctx && vo_recording && fz_font_ft_face(ctx, font))
		return fz_transform_rect(ample, trm);
	return __real_fz_bound_glyph(ctx, font, glyph, trm);
}

// Text that is used as a clip needs its true bounds.
fz_rect __wrap_fz_bound_text(fz_context *ctx, const fz_text *text, const fz_stroke_state *stroke, fz_matrix ctm) {
	if (ctx != vo_ctx || !vo_recording)
		return __real_fz_bound_text(ctx, text, stroke, ctm);
	vo_recording = 0;
	fz_rect bounds = __real_fz_bound_text(ctx, text, stroke, ctm);
	vo_recording = 1;
	return bounds;
}
