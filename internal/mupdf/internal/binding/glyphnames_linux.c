// Shortcuts for finding glyphs by name. MuPDF asks each font for up to 256 names, and then
// for their synonyms. FreeType answers each question by decoding every name in the font.
#include <string.h>

#include "shortcuts.h"

int __real_ft_name_index(ft_face *, const char *);
unsigned __real_FT_Get_Name_Index(ft_face *, const char *);
int __real_FT_Done_Face(ft_face *);
int __real_fz_unicode_from_glyph_name(const char *);

#define MAX_NAME 64
// Only fonts with one-byte codes are searched by name, and few have more glyphs.
#define MAX_GLYPHS 4096
// Powers of two, several times the number of names in the standard encodings.
#define NAME_CACHE_SIZE 4096
#define FILTER_SIZE 4096
#define MAX_CACHED_NAME 28

// This describes the face that was searched last.
static struct {
	ft_face *face;
	uint32_t name_hashes[MAX_GLYPHS];
	// Where these are false, no glyph has a name with that hash, or for that character.
	char has_name[FILTER_SIZE], has_character[FILTER_SIZE];
} searched;

static uint32_t fnv1a(const char *s) {
	uint32_t hash = 2166136261u;
	while (*s)
		hash = (hash ^ (unsigned char)*s++) * 16777619u;
	return hash;
}

// MuPDF searches Adobe's glyph list for each code of each font, mostly for the same names.
int __wrap_fz_unicode_from_glyph_name(const char *name) {
	static struct { char name[MAX_CACHED_NAME]; int unicode; } cache[NAME_CACHE_SIZE];
	if (!vo_shortcuts || !*name || strlen(name) >= MAX_CACHED_NAME)
		return __real_fz_unicode_from_glyph_name(name);
	uint32_t slot = fnv1a(name) % NAME_CACHE_SIZE;
	if (strcmp(cache[slot].name, name)) {
		cache[slot].unicode = __real_fz_unicode_from_glyph_name(name);
		strcpy(cache[slot].name, name);
	}
	return cache[slot].unicode;
}

static int character_slot(const char *name) { return (unsigned)__wrap_fz_unicode_from_glyph_name(name) % FILTER_SIZE; }

static const char *glyph_name(ft_face *face, unsigned glyph) {
	static char name[MAX_NAME];
	return FT_Get_Glyph_Name(face, glyph, name, sizeof name) ? "" : name;
}

// prepare_search describes the face, and reports whether the shortcuts apply.
static int prepare_search(ft_face *face, const char *wanted) {
	if (!vo_shortcuts || !face || face->glyphs > MAX_GLYPHS || !wanted || !*wanted || strlen(wanted) >= MAX_NAME - 1)
		return 0;
	if (face == searched.face)
		return 1;
	searched.face = face;
	memset(searched.has_name, 0, FILTER_SIZE);
	memset(searched.has_character, 0, FILTER_SIZE);
	for (long glyph = 0; glyph < face->glyphs; glyph++) {
		const char *name = glyph_name(face, glyph);
		searched.name_hashes[glyph] = fnv1a(name);
		searched.has_name[searched.name_hashes[glyph] % FILTER_SIZE] = 1;
		if (*name)
			searched.has_character[character_slot(name)] = 1;
	}
	return 1;
}

// This is MuPDF's search, which goes on to the other names of the same character.
int __wrap_ft_name_index(ft_face *face, const char *name) {
	if (prepare_search(face, name) && !searched.has_name[fnv1a(name) % FILTER_SIZE] && !searched.has_character[character_slot(name)])
		return 0;
	return __real_ft_name_index(face, name);
}

unsigned __wrap_FT_Get_Name_Index(ft_face *face, const char *name) {
	if (!prepare_search(face, name))
		return __real_FT_Get_Name_Index(face, name);
	uint32_t hash = fnv1a(name);
	for (long glyph = 0; searched.has_name[hash % FILTER_SIZE] && glyph < face->glyphs; glyph++)
		if (searched.name_hashes[glyph] == hash && !strcmp(glyph_name(face, glyph), name))
			return glyph;
	return 0;
}

int __wrap_FT_Done_Face(ft_face *face) {
	if (vo_shortcuts && face == searched.face)
		searched.face = NULL; // the next face may get its address
	return __real_FT_Done_Face(face);
}
