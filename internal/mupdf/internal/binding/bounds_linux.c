// Shortcuts for the bounds of text, which reading a page has no use for.
#include "shortcuts.h"

fz_rect __real_fz_bound_glyph(fz_context *, fz_font *, int, fz_matrix);
fz_rect __real_fz_bound_text(fz_context *, const fz_text *, const fz_stroke_state *, fz_matrix);

// MuPDF loads each glyph's outline to bound the area that a text may paint. When
// nothing is painted, any box that is large enough will do.
fz_rect __wrap_fz_bound_glyph(fz_context *ctx, fz_font *font, int glyph, fz_matrix trm) {
	static const fz_rect ample = {-4, -4, 5, 5}; // ems
	if (vo_shortcuts && vo_recording && fz_font_ft_face(ctx, font))
		return fz_transform_rect(ample, trm);
	return __real_fz_bound_glyph(ctx, font, glyph, trm);
}

// Text that is used as a clip needs its true bounds.
fz_rect __wrap_fz_bound_text(fz_context *ctx, const fz_text *text, const fz_stroke_state *stroke, fz_matrix ctm) {
	if (!vo_shortcuts || !vo_recording)
		return __real_fz_bound_text(ctx, text, stroke, ctm);
	vo_recording = 0;
	fz_rect bounds = __real_fz_bound_text(ctx, text, stroke, ctm);
	vo_recording = 1;
	return bounds;
}
