// A MuPDF device that writes down what a page draws, in the order drawn. Unlike
// structured text it keeps what lies over what, which tells hidden text from
// visible, and it spends nothing on lines and blocks that we would rebuild.
#include <math.h>
#include <string.h>

#include "binding.h"

#define MAX_GROUPS 64
#define UNCROPPED 0.9995f // of a picture's area, allowing for a clip that is rounded
#define UNKNOWN_CHARACTER 0xFFFD

int vo_recording;

extern int vo_is_math_font(char *name); // in Go

static const fz_rect no_box, unit_square = {0, 0, 1, 1};

typedef struct {
	fz_device device;
	fz_rect clip;        // as last recorded
	int masked_from;     // the depth from which paint may not cover its whole box; 0 for none
	int in_definition;          // inside the definition of a mask or a pattern
	int groups;
	float alpha[MAX_GROUPS];
	int font_count;
	fz_font *fonts[VO_MAX_FONTS];
	char is_math[VO_MAX_FONTS];
} recorder;

static float group_alpha(recorder *r) { return r->alpha[r->groups < MAX_GROUPS ? r->groups : MAX_GROUPS - 1]; }

static uint32_t to_byte(float v) { return v <= 0 ? 0 : v >= 1 ? 255 : (uint32_t)(v * 255 + 0.5f); }

// pack_color gives 0xAARRGGBB.
static uint32_t pack_color(recorder *r, fz_colorspace *cs, const float *color, float alpha, fz_color_params params) {
	float rgb[3] = {0, 0, 0};
	if (cs == fz_device_rgb(vo_ctx))
		memcpy(rgb, color, sizeof rgb);
	else if (cs == fz_device_gray(vo_ctx))
		rgb[0] = rgb[1] = rgb[2] = color[0];
	else if (cs)
		fz_convert_color(vo_ctx, cs, color, fz_device_rgb(vo_ctx), rgb, NULL, params);
	return to_byte(alpha * group_alpha(r)) << 24 | to_byte(rgb[0]) << 16 | to_byte(rgb[1]) << 8 | to_byte(rgb[2]);
}

static int opacity(recorder *r, float alpha) { return alpha >= 1 && !r->masked_from ? VO_OPAQUE : 0; }

static fz_rect clipped(fz_device *dev, fz_rect box) { return fz_intersect_rect(box, fz_device_current_scissor(vo_ctx, dev)); }

static int font_number(recorder *r, fz_font *font) {
	for (int i = r->font_count - 1; i >= 0; i--)
		if (r->fonts[i] == font)
			return i;
	if (r->font_count == VO_MAX_FONTS)
		return VO_MAX_FONTS - 1;
	fz_font_flags_t *f = fz_font_flags(font);
	vo_emit(VO_FONT, f->is_mono * VO_MONO | f->is_bold * VO_BOLD | f->is_italic * VO_ITALIC | !fz_font_ft_face(vo_ctx, font) * VO_TYPE3, 0, no_box);
	vo_emit_string(fz_font_name(vo_ctx, font));
	r->is_math[r->font_count] = vo_is_math_font((char *)fz_font_name(vo_ctx, font));
	r->fonts[r->font_count] = fz_keep_font(vo_ctx, font);
	return r->font_count++;
}

static void record_text(recorder *r, const fz_text *text, fz_matrix ctm, int flags, uint32_t color) {
	if (r->in_definition)
		return;
	fz_rect clip = fz_device_current_scissor(vo_ctx, &r->device);
	if (memcmp(&clip, &r->clip, sizeof clip))
		vo_emit(VO_CLIP, 0, 0, r->clip = clip);
	for (fz_text_span *span = text->head; span; span = span->next) {
		int font = font_number(r, span->font), substitute = fz_font_flags(span->font)->ft_substitute;
		fz_matrix m = fz_concat(span->trm, ctm);
		vo_emit(VO_RUN, flags | span->wmode * VO_VERTICAL | font << VO_FONT_SHIFT, color, (fz_rect){m.a, m.b, m.c, m.d});
		for (fz_text_item *g = span->items; g < span->items + span->len; g++) {
			if (g->ucs < 0 && g->gid < 0)
				continue;
			int unknown = g->ucs == UNKNOWN_CHARACTER || g->ucs == 0;
			int glyph_flags = unknown * VO_CODE_ONLY | (g->gid < 0) * VO_CONTINUES | (g->ucs < 0) * VO_MARK | (g->gid == 0 && substitute) * VO_NO_OUTLINE;
			fz_rect place = {g->x * ctm.a + g->y * ctm.c + ctm.e, g->x * ctm.b + g->y * ctm.d + ctm.f, g->adv, g->gid};
			if (r->is_math[font])
				vo_record_outline(span->font, font, g);
			if (!(flags & VO_INVISIBLE))
				vo_note_glyph(font, span, g);
			vo_emit(VO_GLYPH, glyph_flags, unknown ? g->cid : g->ucs, place);
			if (unknown && g->gid > 0) {
				char name[48] = "";
				fz_get_glyph_name(vo_ctx, span->font, g->gid, name, sizeof name);
				vo_emit_string(name);
			}
		}
	}
}

#define R ((recorder *)dev)
#define PAINT fz_colorspace *cs, const float *color, float alpha, fz_color_params params
#define COLOR pack_color(R, cs, color, alpha, params)

// MuPDF has pushed or popped its own stack by the time it calls the device.
static void begin_partial_cover(fz_device *dev) {
	if (!R->masked_from)
		R->masked_from = dev->container_len;
}

static void end_partial_cover(fz_context *ctx, fz_device *dev) {
	if (dev->container_len < R->masked_from)
		R->masked_from = 0;
}

static void fill_text(fz_context *ctx, fz_device *dev, const fz_text *text, fz_matrix ctm, PAINT) { record_text(R, text, ctm, 0, COLOR); }

static void stroke_text(fz_context *ctx, fz_device *dev, const fz_text *text, const fz_stroke_state *stroke, fz_matrix ctm, PAINT) {
	record_text(R, text, ctm, VO_STROKED, COLOR);
}

static void ignore_text(fz_context *ctx, fz_device *dev, const fz_text *text, fz_matrix ctm) { record_text(R, text, ctm, VO_INVISIBLE, 0); }

// Text in a gradient or a pattern arrives as a clip.
static void clip_text(fz_context *ctx, fz_device *dev, const fz_text *text, fz_matrix ctm, fz_rect scissor) {
	record_text(R, text, ctm, VO_PATTERNED, 0xFF000000);
	begin_partial_cover(dev);
}

static void fill_path(fz_context *ctx, fz_device *dev, const fz_path *path, int even_odd, fz_matrix ctm, PAINT) {
	if (!R->in_definition)
		vo_record_path(path, ctm, fz_device_current_scissor(ctx, dev), 0, VO_FILLED | !!even_odd * VO_EVEN_ODD | opacity(R, alpha), COLOR);
}

static void stroke_path(fz_context *ctx, fz_device *dev, const fz_path *path, const fz_stroke_state *stroke, fz_matrix ctm, PAINT) {
	if (!R->in_definition)
		vo_record_path(path, ctm, fz_device_current_scissor(ctx, dev), stroke->linewidth * fz_matrix_expansion(ctm), 0, COLOR);
}

static void record_pattern(fz_device *dev, fz_rect box) {
	if (!R->in_definition)
		vo_emit(VO_SHAPE, VO_FILLED | VO_COLORED, 0xFF808080, clipped(dev, box));
}

static void fill_shade(fz_context *ctx, fz_device *dev, fz_shade *shade, fz_matrix ctm, float alpha, fz_color_params params) {
	record_pattern(dev, fz_bound_shade(ctx, shade, ctm));
}

static void record_image(fz_device *dev, fz_image *image, fz_matrix ctm, int flags) {
	if (vo_limits.pixels && (double)image->w * image->h > vo_limits.pixels)
		vo_limits.too_many_pixels = 1;
	if (R->in_definition)
		return;
	// A fax has pixels that aren't square, so take the finer of the two ways.
	float dpi = 72 * fmaxf(image->w / hypotf(ctm.a, ctm.b), image->h / hypotf(ctm.c, ctm.d));
	vo_emit(VO_IMAGE, flags, dpi < 1e6f ? lroundf(dpi) : 0, clipped(dev, fz_transform_rect(unit_square, ctm)));
}

static void fill_image(fz_context *ctx, fz_device *dev, fz_image *image, fz_matrix ctm, float alpha, fz_color_params params) {
	int colored = image->colorspace && !fz_colorspace_is_gray(ctx, image->colorspace);
	fz_rect box = fz_transform_rect(unit_square, ctm), shown = clipped(dev, box);
	int plain = (shown.x1 - shown.x0) * (shown.y1 - shown.y0) >= UNCROPPED * (box.x1 - box.x0) * (box.y1 - box.y0) && vo_keep_jpeg(image, ctm);
	// A soft mask's resolution can be the finer one: scanners keep the text there.
	record_image(dev, image->mask && image->mask->w > image->w ? image->mask : image, ctm, colored * VO_COLORED | !!fz_is_lossy_image(ctx, image) * VO_LOSSY | plain * VO_PLAIN_JPEG | opacity(R, alpha));
}

static void fill_image_mask(fz_context *ctx, fz_device *dev, fz_image *image, fz_matrix ctm, PAINT) { record_image(dev, image, ctm, 0); }

static void clip_path(fz_context *ctx, fz_device *dev, const fz_path *path, int even_odd, fz_matrix ctm, fz_rect scissor) {
	if (!fz_path_is_rect(ctx, path, ctm))
		begin_partial_cover(dev);
}

static void clip_image_mask(fz_context *ctx, fz_device *dev, fz_image *image, fz_matrix ctm, fz_rect scissor) { begin_partial_cover(dev); }

static void begin_mask(fz_context *ctx, fz_device *dev, fz_rect area, int luminosity, fz_colorspace *cs, const float *backdrop, fz_color_params params) {
	R->in_definition++;
	begin_partial_cover(dev);
}

static void end_mask(fz_context *ctx, fz_device *dev, fz_function *transfer) { R->in_definition--; }

static void begin_group(fz_context *ctx, fz_device *dev, fz_rect area, fz_colorspace *cs, int isolated, int knockout, int blend, float alpha) {
	float outer = group_alpha(R);
	if (++R->groups < MAX_GROUPS)
		R->alpha[R->groups] = outer * alpha;
	if (blend || alpha < 1)
		begin_partial_cover(dev);
}

static void end_group(fz_context *ctx, fz_device *dev) {
	if (R->groups > 0)
		R->groups--;
	end_partial_cover(ctx, dev);
}

// Returning 1 says that the tile is known, so MuPDF may skip drawing it.
static int begin_tile(fz_context *ctx, fz_device *dev, fz_rect area, fz_rect view, float xstep, float ystep, fz_matrix ctm, int id, int doc_id) {
	record_pattern(dev, fz_transform_rect(area, ctm));
	R->in_definition++;
	return 1;
}

static void end_tile(fz_context *ctx, fz_device *dev) { R->in_definition--; }

static void begin_structure(fz_context *ctx, fz_device *dev, int type, const char *raw, int index) {
	int heading = type >= FZ_STRUCTURE_H1 && type <= FZ_STRUCTURE_H6 ? type - FZ_STRUCTURE_H1 + 1 : 0;
	vo_emit(VO_BEGIN_TAG, type >= FZ_STRUCTURE_P && type <= FZ_STRUCTURE_H6, heading, no_box);
}

static void end_structure(fz_context *ctx, fz_device *dev) { vo_emit(VO_END_TAG, 0, 0, no_box); }

static void begin_metatext(fz_context *ctx, fz_device *dev, int meta, const char *text) {
	vo_emit(VO_BEGIN_ACTUAL, 0, 0, no_box);
	if (meta == FZ_METATEXT_ACTUALTEXT)
		vo_emit_string(text);
}

static void end_metatext(fz_context *ctx, fz_device *dev) { vo_emit(VO_END_ACTUAL, 0, 0, no_box); }

fz_device *vo_new_recorder(void) {
	fz_device *dev = fz_new_device_of_size(vo_ctx, sizeof(recorder));
	R->alpha[0] = 1;
	vo_forget_outlines();
	vo_recording = 1;
	vo_small_paths = 0;
	vo_forget_glyphs();
	dev->fill_path = fill_path;
	dev->stroke_path = stroke_path;
	dev->clip_path = clip_path;
	dev->fill_text = fill_text;
	dev->stroke_text = stroke_text;
	dev->clip_text = clip_text;
	dev->ignore_text = ignore_text;
	dev->fill_shade = fill_shade;
	dev->fill_image = fill_image;
	dev->fill_image_mask = fill_image_mask;
	dev->clip_image_mask = clip_image_mask;
	dev->pop_clip = end_partial_cover;
	dev->begin_mask = begin_mask;
	dev->end_mask = end_mask;
	dev->begin_group = begin_group;
	dev->end_group = end_group;
	dev->begin_tile = begin_tile;
	dev->end_tile = end_tile;
	dev->begin_structure = begin_structure;
	dev->end_structure = end_structure;
	dev->begin_metatext = begin_metatext;
	dev->end_metatext = end_metatext;
	return dev;
}

void vo_finish_recorder(fz_device *dev) {
	vo_recording = 0;
	vo_describe_glyphs(R->fonts, R->is_math);
}

void vo_drop_recorder(fz_device *dev) {
	vo_recording = 0;
	for (int i = 0; dev && i < R->font_count; i++)
		fz_drop_font(vo_ctx, R->fonts[i]);
	fz_drop_device(vo_ctx, dev);
}
