// Describes the glyphs of math fonts.
#include "binding.h"

void vo_forget_outlines(void) {}

void vo_record_outline(fz_font *font, int number, const fz_text_item *g) {}
