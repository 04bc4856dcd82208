// Describes the glyphs of math fonts. Their characters are often missing or wrong, and a
// large bracket or operator has its ink far from its origin.
#include <string.h>

#include "binding.h"

#define MAX_NAME 48
#define SEEN_SLOTS 4096 // a power of two, and several times the math glyphs of any page

static const fz_matrix em = {1, 0, 0, -1, 0, 0}; // y grows downward, as on the page
static uint32_t seen[SEEN_SLOTS];

void vo_forget_outlines(void) { memset(seen, 0, sizeof seen); }

void vo_record_outline(fz_font *font, int number, const fz_text_item *g) {
	if (g->gid < 0 || g->gid > UINT16_MAX)
		return;
	// A collision only repeats a record.
	uint32_t key = (uint32_t)(number + 1) << 16 | g->gid, *slot = &seen[(number * 251 + g->gid) & (SEEN_SLOTS - 1)];
	if (*slot == key)
		return;
	*slot = key;
	char name[MAX_NAME] = "";
	fz_get_glyph_name(vo_ctx, font, g->gid, name, sizeof name);
	vo_recording = 0; // to get the true bounds
	fz_rect ink = fz_bound_glyph(vo_ctx, font, g->gid, em);
	vo_recording = 1;
	vo_emit(VO_OUTLINE, g->gid, g->cid, ink);
	vo_emit_string(name);
}
