// Describes the glyphs whose characters the file may not give, or may give wrongly:
// what each one's name stands for, and a bitmap of it.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "binding.h"

#define SLOTS 16384 // a power of two, and twice the different glyphs of a dense Chinese page
#define MAX_DESCRIBED 400
#define PIXELS_PER_EM 64 // as display.PixelsPerEm
#define MAX_SIDE (2 * PIXELS_PER_EM)
#define MAX_NAME 64
// A font with so few glyphs on a page may hold symbols, whatever its name.
#define FEW_GLYPHS 6
// In ems: ticks and boxes are wider than most letters, and a ligature is as wide as two.
#define MIN_SYMBOL_ADVANCE 0.7f
#define MIN_LIGATURE_ADVANCE 0.45f
// A tight ligature is this many times as wide as a letter. No glyph of a monospaced font is.
#define MIN_LIGATURE_LETTERS 1.5f
#define MAX_KERNING 0.1f
#define MIN_ADVANCE 0.15f
#define MAX_ADVANCE 1.6f
// A font with more doubtful glyphs has lost its letters, not just some ligatures.
#define MAX_DOUBTFUL 16
// The codes of the ticks and boxes of Wingdings and Wingdings 2.
#define CHECK_CODES "opxPQRST\xA3\xA8\xFC\xFD\xFE"
#define LIGATURE_LETTERS "fitlhjbkcsT"

typedef struct { int font, gid, ucs, slot, uses, odd_uses; float advance; } used_glyph;

static used_glyph used[SLOTS / 2];
static int used_count;
static uint16_t slots[SLOTS]; // 1 + an index into used
static struct { uint16_t glyphs, doubtful, ligatures, has_symbol_name; float narrowest_letter; } font_use[VO_MAX_FONTS];

static int is_lower(int c) { return c >= 'a' && c <= 'z'; }

static int is_ligature_letter(int c) { return c > ' ' && c <= 'z' && strchr(LIGATURE_LETTERS, c); }

static int is_unknown(int c) { return c == 0xFFFD || (c >= 0 && c < ' ') || (c >= 0xE000 && c <= 0xF8FF); }

// TeX draws no spaces, so only the gap shows where a word ends.
static int touches_next(const fz_text_span *span, const fz_text_item *g) {
	return hypotf(g[1].x - g->x, g[1].y - g->y) < (g->adv + MAX_KERNING) * hypotf(span->trm.a, span->trm.b);
}

// Some producers map a ligature to any free character, as in "informa9on".
static int interrupts_word(const fz_text_span *span, const fz_text_item *g) {
	int accented = g->ucs >= 0xDF && g->ucs <= 0xFF;
	return !is_lower(g->ucs) && !accented && g->ucs > ' ' && g->ucs < 0x200 && g->adv >= MIN_LIGATURE_ADVANCE &&
		g > span->items && g + 1 < span->items + span->len && is_lower(g[-1].ucs) && is_lower(g[1].ucs) &&
		touches_next(span, g - 1) && touches_next(span, g);
}

static int has_symbol_name(fz_font *font) {
	char name[MAX_NAME] = "";
	const char *given = fz_font_name(vo_ctx, font);
	for (int i = 0; i < MAX_NAME - 1 && given[i]; i++)
		name[i] = tolower((unsigned char)given[i]);
	return strstr(name, "symbol") || strstr(name, "ding") || strstr(name, "icon") || strstr(name, "awesome");
}

void vo_forget_glyphs(void) {
	for (; used_count > 0; used_count--) {
		slots[used[used_count - 1].slot] = 0;
		memset(&font_use[used[used_count - 1].font], 0, sizeof *font_use);
	}
}

void vo_note_glyph(int font, const fz_text_span *span, const fz_text_item *g) {
	if (g->gid < 0 || g->gid > UINT16_MAX)
		return;
	int slot = (font * 1021 + g->gid) & (SLOTS - 1);
	while (slots[slot] && (used[slots[slot] - 1].font != font || used[slots[slot] - 1].gid != g->gid))
		slot = (slot + 1) & (SLOTS - 1);
	if (!slots[slot]) {
		if (used_count == SLOTS / 2)
			return;
		used[used_count++] = (used_glyph){font, g->gid, g->ucs, slot, 0, 0, g->adv};
		slots[slot] = used_count;
		if (font_use[font].glyphs++ == 0)
			font_use[font].has_symbol_name = has_symbol_name(span->font);
	}
	used[slots[slot] - 1].uses++;
	used[slots[slot] - 1].odd_uses += is_unknown(g->ucs) || interrupts_word(span, g);
}

// A real capital or digit is inside a word far less often than not.
static int is_doubtful(const used_glyph *g) { return 2 * g->odd_uses >= g->uses; }

// spell_name writes, in UTF-8, the characters of a name such as "mu", "f_i" or
// "uni0915094D", or nothing if any part of it is unknown. A character takes no more
// bytes than three times its name.
static void spell_name(char *name, char *text) {
	char *end = text, *rest;
	name[strcspn(name, ".")] = 0;
	for (char *part = strtok_r(name, "_", &rest); part; part = strtok_r(NULL, "_", &rest)) {
		size_t digits = strncmp(part, "uni", 3) ? 0 : strspn(part + 3, "0123456789ABCDEF");
		unsigned c = fz_unicode_from_glyph_name_strict(part);
		if (digits && digits % 4 == 0 && !part[3 + digits]) {
			for (part += 3; *part && sscanf(part, "%4X", &c) == 1; part += 4)
				end += fz_runetochar(end, c);
		} else if (c) {
			end += fz_runetochar(end, c);
		} else {
			end = text;
			break;
		}
	}
	*end = 0;
}

static void emit_meaning(fz_font *font, const used_glyph *g) {
	char name[MAX_NAME] = "", text[3 * MAX_NAME];
	if (g->gid > 0)
		fz_get_glyph_name(vo_ctx, font, g->gid, name, sizeof name);
	spell_name(name, text);
	// Without a name, the font's own character map may still have the ligature.
	for (int c = 0xFB00; c <= 0xFB04 && !*text && is_doubtful(g) && g->gid > 0 && fz_font_ft_face(vo_ctx, font); c++)
		if (fz_encode_character(vo_ctx, font, c) == g->gid)
			text[fz_runetochar(text, c)] = 0;
	vo_emit(VO_GLYPH_INFO, g->font, g->gid, (fz_rect){g->ucs, g->advance, is_doubtful(g), 0});
	vo_emit_string(text);
}

static void emit_bitmap(fz_font *font, const used_glyph *g) {
	static const fz_irect limit = {-MAX_SIDE, -MAX_SIDE, MAX_SIDE, MAX_SIDE};
	static unsigned char bits[MAX_SIDE * MAX_SIDE / 8];
	fz_matrix scale = {PIXELS_PER_EM, 0, 0, -PIXELS_PER_EM, 0, 0};
	fz_pixmap *pixmap = fz_render_glyph_pixmap(vo_ctx, font, g->gid, &scale, &limit, 8);
	if (!pixmap)
		return;
	fz_irect box = fz_pixmap_bbox(vo_ctx, pixmap);
	int width = box.x1 - box.x0, height = box.y1 - box.y0, stride = fz_pixmap_stride(vo_ctx, pixmap);
	int usable = width > 0 && height > 0 && width <= MAX_SIDE && height <= MAX_SIDE && fz_pixmap_components(vo_ctx, pixmap) == 1;
	const unsigned char *samples = fz_pixmap_samples(vo_ctx, pixmap);
	memset(bits, 0, sizeof bits);
	for (int y = 0, i = 0; usable && y < height; y++)
		for (int x = 0; x < width; x++, i++)
			bits[i / 8] |= (samples[y * stride + x] >= 96) << i % 8;
	fz_drop_pixmap(vo_ctx, pixmap);
	if (width <= 0 || height <= 0) {
		vo_emit(VO_BITMAP, 0, 0, (fz_rect){0, 0, 0, 0});
	} else if (usable) {
		vo_emit(VO_BITMAP, 0, 0, (fz_rect){box.x0, box.y0, box.x1, box.y1});
		vo_emit_bytes(bits, (width * height + 7) / 8);
	}
}

static int needs_description(const used_glyph *g) {
	if (is_doubtful(g))
		return 1;
	if (g->ucs <= ' ' || g->ucs > 0xFF)
		return 0;
	return (font_use[g->font].ligatures && is_ligature_letter(g->ucs)) ||
		(font_use[g->font].glyphs <= FEW_GLYPHS && g->advance >= MIN_SYMBOL_ADVANCE && strchr(CHECK_CODES, g->ucs)) || font_use[g->font].has_symbol_name;
}

// A Type 3 font may have units of its own, which its advances show.
static int needs_bitmap(fz_font *font, const used_glyph *g) {
	return (g->advance > MIN_ADVANCE || fz_font_ft_face(vo_ctx, font)) && g->advance < MAX_ADVANCE && (font_use[g->font].doubtful <= MAX_DOUBTFUL || font_use[g->font].has_symbol_name);
}

void vo_describe_glyphs(fz_font **fonts, const char *is_math) {
	for (used_glyph *g = used; g < used + used_count; g++) {
		float *narrowest = &font_use[g->font].narrowest_letter;
		if (is_ligature_letter(g->ucs) && (!*narrowest || g->advance < *narrowest))
			*narrowest = g->advance;
	}
	for (used_glyph *g = used; g < used + used_count; g++) {
		font_use[g->font].doubtful += is_doubtful(g);
		font_use[g->font].ligatures += is_doubtful(g) && g->advance >= fmaxf(MIN_LIGATURE_ADVANCE, MIN_LIGATURE_LETTERS * font_use[g->font].narrowest_letter);
	}
	for (volatile int i = 0, described = 0; i < used_count && described < MAX_DESCRIBED; i++) {
		fz_font *font = fonts[used[i].font];
		if (!needs_description(&used[i]) || (is_math[used[i].font] && !font_use[used[i].font].has_symbol_name))
			continue;
		described++;
		fz_try(vo_ctx) {
			emit_meaning(font, &used[i]);
			if (needs_bitmap(font, &used[i]))
				emit_bitmap(font, &used[i]);
		} fz_catch(vo_ctx) fz_ignore_error(vo_ctx); // the glyph keeps what the file says of it
	}
}
