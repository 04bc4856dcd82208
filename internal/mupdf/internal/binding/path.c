// Reduces a path to what layout needs: its straight upright strokes, and a box
// for each of its parts. Small parts, which may be ticks and boxes, also keep their points.
#include <math.h>

#include "binding.h"

// A segment that strays less than this, in points, is horizontal or vertical.
#define STRAIGHT 0.6f
// A rectangle may be drawn with a fifth segment back to its start.
#define MAX_RECT_SEGMENTS 5
// In points: a larger part is no tick or box, and a smaller one is a corner of a border.
#define MAX_SMALL_PATH 30
#define MIN_SMALL_PATH 2
#define MAX_POINTS 160
// A page with more small parts is a map or a plot.
#define MAX_SMALL_PATHS 20000
#define CURVE_STEPS 4

int vo_small_paths;

typedef struct {
	fz_matrix ctm;
	fz_rect clip, box;
	fz_point start, at;
	float line_width;
	int flags, segments, slanted, curved, parts;
	uint32_t color;
	int point_count, small_parts;
	fz_point *points;
} walk;

static void emit_clipped(walk *w, int kind, int flags, fz_rect box) {
	box = fz_intersect_rect(box, w->clip);
	if (box.x0 <= box.x1 && box.y0 <= box.y1)
		vo_emit(kind, flags, w->color, box);
}

static fz_point place(walk *w, float x, float y) {
	return (fz_point){x * w->ctm.a + y * w->ctm.c + w->ctm.e, x * w->ctm.b + y * w->ctm.d + w->ctm.f};
}

static void include(walk *w, fz_point p) {
	w->box = (fz_rect){fminf(w->box.x0, p.x), fminf(w->box.y0, p.y), fmaxf(w->box.x1, p.x), fmaxf(w->box.y1, p.y)};
}

static void add_point(walk *w, fz_point p) {
	if (w->point_count < MAX_POINTS)
		w->points[w->point_count] = p;
	w->point_count++;
}

static unsigned char quantize(float v, float from, float to) { return to > from ? fminf(fmaxf((v - from) / (to - from), 0), 1) * 255 + 0.5f : 0; }

static void emit_small_path(walk *w) {
	float size = fmaxf(w->box.x1 - w->box.x0, w->box.y1 - w->box.y0);
	fz_point middle = {(w->box.x0 + w->box.x1) / 2, (w->box.y0 + w->box.y1) / 2};
	int shown = middle.x >= w->clip.x0 && middle.x <= w->clip.x1 && middle.y >= w->clip.y0 && middle.y <= w->clip.y1;
	if (!shown || !(size >= MIN_SMALL_PATH && size <= MAX_SMALL_PATH) || w->point_count > MAX_POINTS || vo_small_paths++ >= MAX_SMALL_PATHS)
		return;
	unsigned char bytes[1 + 2 * MAX_POINTS] = {quantize(w->line_width, 0, 25.5f)};
	for (int i = 0; i < w->point_count; i++) {
		bytes[1 + 2 * i] = quantize(w->points[i].x, w->box.x0, w->box.x1);
		bytes[2 + 2 * i] = quantize(w->points[i].y, w->box.y0, w->box.y1);
	}
	vo_emit(VO_SMALL_PATH, w->flags | (w->small_parts++ > 0) * VO_SAME_PATH, w->color, w->box);
	vo_emit_bytes(bytes, 1 + 2 * w->point_count);
}

static void end_part(walk *w) {
	int upright = !w->slanted && !w->curved;
	// An upright outline is all in its rules already.
	if (w->segments && (w->flags & VO_FILLED || !upright)) {
		emit_clipped(w, VO_SHAPE, w->flags | (upright && w->segments <= MAX_RECT_SEGMENTS) * VO_RECT | w->curved * VO_CURVED, w->box);
		w->parts++;
	}
	if (w->segments)
		emit_small_path(w);
	w->segments = w->slanted = w->curved = w->point_count = 0;
	add_point(w, w->at);
	w->box = (fz_rect){w->at.x, w->at.y, w->at.x, w->at.y};
}

static void segment(walk *w, fz_point to) {
	float dx = fabsf(to.x - w->at.x), dy = fabsf(to.y - w->at.y), half = w->line_width / 2;
	if (dx == 0 && dy == 0)
		return;
	if (dx > STRAIGHT && dy > STRAIGHT) {
		w->slanted = 1;
	} else if (!(w->flags & VO_FILLED)) {
		fz_rect r = {fminf(to.x, w->at.x), fminf(to.y, w->at.y), fmaxf(to.x, w->at.x), fmaxf(to.y, w->at.y)};
		emit_clipped(w, VO_RULE, 0, dx > dy ? (fz_rect){r.x0, r.y0 - half, r.x1, r.y1 + half} : (fz_rect){r.x0 - half, r.y0, r.x1 + half, r.y1});
	}
	w->segments++;
	add_point(w, to);
	include(w, w->at = to);
}

static void moveto(fz_context *ctx, void *arg, float x, float y) {
	walk *w = arg;
	w->start = w->at = place(w, x, y);
	end_part(w);
}

static void lineto(fz_context *ctx, void *arg, float x, float y) { segment(arg, place(arg, x, y)); }

static void closepath(fz_context *ctx, void *arg) { segment(arg, ((walk *)arg)->start); }

static void curveto(fz_context *ctx, void *arg, float x1, float y1, float x2, float y2, float x3, float y3) {
	walk *w = arg;
	fz_point a = place(w, x1, y1), b = place(w, x2, y2), to = place(w, x3, y3);
	for (int step = 1; step <= CURVE_STEPS && w->point_count <= MAX_POINTS; step++) {
		float t = (float)step / CURVE_STEPS, u = 1 - t, k0 = u * u * u, k1 = 3 * u * u * t, k2 = 3 * u * t * t, k3 = t * t * t;
		add_point(w, (fz_point){k0 * w->at.x + k1 * a.x + k2 * b.x + k3 * to.x, k0 * w->at.y + k1 * a.y + k2 * b.y + k3 * to.y});
	}
	// The curve's midpoint bounds it more closely than its control points do.
	include(w, (fz_point){(w->at.x + 3 * a.x + 3 * b.x + to.x) / 8, (w->at.y + 3 * a.y + 3 * b.y + to.y) / 8});
	include(w, w->at = to);
	w->segments++;
	w->curved = 1;
}

void vo_record_path(const fz_path *path, fz_matrix ctm, fz_rect clip, float line_width, int flags, uint32_t color) {
	static const fz_path_walker walker = {moveto, lineto, curveto, closepath};
	fz_point points[MAX_POINTS];
	walk w = {.points = points, .ctm = ctm, .clip = clip, .line_width = line_width, .flags = flags, .color = color};
	size_t first = vo_record_count;
	fz_walk_path(vo_ctx, path, &walker, &w);
	end_part(&w);
	// One part may be a hole in another.
	for (size_t i = first; w.parts > 1 && i < vo_record_count; i++)
		vo_records[i].flags &= ~VO_OPAQUE;
}
