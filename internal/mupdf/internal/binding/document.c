// Opening documents, and reading and rendering their pages.
#include <stdio.h>
#include <string.h>

#include "binding.h"

// The store keeps fonts and decoded images for later pages. Scans fill any
// size and are never used again, so it is kept small.
#define STORE_BYTES (48 << 20)
#define CJK_ORDERINGS 4
#define MAX_OUTLINE_DEPTH 32

fz_context *vo_ctx;
int vo_shortcuts;
vo_record *vo_records;
size_t vo_record_count;
char vo_warnings[2048];

vo_page_limits vo_limits;

static fz_cookie cookie;
static size_t record_capacity;
static const fz_matrix identity = {1, 0, 0, 1, 0, 0};
static const fz_rect no_box;
static struct { const unsigned char *data; int size; } cjk_fonts[CJK_ORDERINGS];

// vo_find_cjk_font is in Go. It calls vo_set_cjk_font if the system has one.
extern void vo_find_cjk_font(int ordering);

vo_record *vo_emit(int kind, int flags, uint32_t value, fz_rect r) {
	if (vo_limits.records && vo_record_count >= vo_limits.records) {
		// Until MuPDF sees the cookie, the last record is written over.
		vo_limits.too_many_records = cookie.abort = 1;
		vo_record_count--;
	}
	if (vo_record_count == record_capacity) {
		size_t capacity = record_capacity ? 2 * record_capacity : 8192;
		vo_records = fz_realloc(vo_ctx, vo_records, capacity * sizeof(vo_record));
		record_capacity = capacity;
	}
	vo_record *record = &vo_records[vo_record_count++];
	*record = (vo_record){kind, flags, value, {r.x0, r.y0, r.x1, r.y1}};
	return record;
}

// Bytes follow the record that they belong to, in pieces.
void vo_emit_bytes(const void *data, size_t left) {
	for (const char *s = data; left > 0;) {
		vo_record *record = vo_emit(VO_STRING, 0, 0, no_box);
		record->value = left < sizeof record->v ? left : sizeof record->v;
		memcpy(record->v, s, record->value);
		s += record->value;
		left -= record->value;
	}
}

void vo_emit_string(const char *s) { vo_emit_bytes(s, s ? strlen(s) : 0); }

static void add_warning(void *unused, const char *message) {
	size_t used = strlen(vo_warnings);
	if (!strstr(vo_warnings, message))
		snprintf(vo_warnings + used, sizeof vo_warnings - used, "%s\n", message);
}

static void begin(void) {
	fz_flush_warnings(vo_ctx);
	vo_forget_jpeg();
	vo_forget_attachment();
	vo_record_count = 0;
	cookie = (fz_cookie){0};
	vo_warnings[0] = 0;
}

const char *vo_caught(void) {
	static char message[256];
	snprintf(message, sizeof message, "%s", fz_caught_message(vo_ctx));
	fz_ignore_error(vo_ctx);
	return message;
}

void vo_set_cjk_font(int ordering, const unsigned char *data, int size) {
	cjk_fonts[ordering].data = data;
	cjk_fonts[ordering].size = size;
}

// Without some font, MuPDF drops the CMap too and the text is garbage. Helvetica
// gets the text right, and its missing glyphs are flagged as they are recorded.
static fz_font *load_cjk_font(fz_context *ctx, const char *name, int ordering, int serif) {
	if (ordering < 0 || ordering >= CJK_ORDERINGS)
		return NULL;
	if (!cjk_fonts[ordering].data)
		vo_find_cjk_font(ordering);
	if (!cjk_fonts[ordering].data)
		cjk_fonts[ordering].data = fz_lookup_base14_font(ctx, "Helvetica", &cjk_fonts[ordering].size);
	return fz_new_font_from_memory(ctx, name, cjk_fonts[ordering].data, cjk_fonts[ordering].size, 0, 0);
}

const char *vo_start(void) {
	if (!(vo_ctx = fz_new_context_imp(NULL, NULL, STORE_BYTES, FZ_VERSION)))
		return "the library is not version " FZ_VERSION;
	vo_shortcuts = 1;
	fz_set_error_callback(vo_ctx, add_warning, NULL);
	fz_set_warning_callback(vo_ctx, add_warning, NULL);
	fz_try(vo_ctx) {
		fz_register_document_handlers(vo_ctx);
		fz_install_load_system_font_funcs(vo_ctx, NULL, load_cjk_font, NULL);
		fz_disable_icc(vo_ctx); // exact colour is slow, and no help in reading
	} fz_catch(vo_ctx) return vo_caught();
	return NULL;
}

const char *vo_open(const char *path, const unsigned char *data, size_t size, const char *type, const char *password, fz_document **doc, int *pages, int *locked, int *repaired) {
	fz_stream *volatile stream = NULL;
	const char *volatile error = NULL;
	begin();
	fz_try(vo_ctx) {
		// A stream, so that MuPDF sees neither the name nor the files beside it.
		stream = data ? fz_open_memory(vo_ctx, data, size) : fz_open_file(vo_ctx, path);
		*doc = fz_open_document_with_stream(vo_ctx, type, stream);
		*locked = fz_needs_password(vo_ctx, *doc) && !fz_authenticate_password(vo_ctx, *doc, password);
		if (!*locked)
			*pages = fz_count_pages(vo_ctx, *doc);
		pdf_document *pdf = pdf_specifics(vo_ctx, *doc);
		*repaired = pdf && pdf_was_repaired(vo_ctx, pdf);
	} fz_catch(vo_ctx) error = vo_caught();
	fz_drop_stream(vo_ctx, stream);
	return error;
}

void vo_close(fz_document *doc) { fz_drop_document(vo_ctx, doc); }

static void record_outline(fz_document *doc, fz_outline *item, int depth) {
	for (; item && depth <= MAX_OUTLINE_DEPTH; item = item->next) {
		vo_emit(VO_BOOKMARK, depth, item->page.page < 0 ? 0 : 1 + fz_page_number_from_location(vo_ctx, doc, item->page), no_box);
		vo_emit_string(item->title);
		record_outline(doc, item->down, depth + 1);
	}
}

static void record_metadata(fz_document *doc) {
	// In the order of document.Metadata's fields.
	static const char *const keys[] = {"info:Title", "info:Author", "info:Subject", "info:Keywords", "info:Creator", "info:Producer", "info:CreationDate", "info:ModDate"};
	char value[2048];
	for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
		if (fz_lookup_metadata(vo_ctx, doc, keys[i], value, sizeof value) > 0) {
			vo_emit(VO_METADATA, 0, i, no_box);
			vo_emit_string(value);
		}
	}
}

const char *vo_describe(fz_document *doc) {
	fz_outline *volatile outline = NULL;
	const char *volatile error = NULL;
	begin();
	fz_try(vo_ctx) {
		record_metadata(doc);
		outline = fz_load_outline(vo_ctx, doc);
		record_outline(doc, outline, 1);
	} fz_catch(vo_ctx) error = vo_caught();
	fz_drop_outline(vo_ctx, outline);
	fz_try(vo_ctx) vo_record_attachments(doc);
	fz_catch(vo_ctx) error = vo_caught();
	return error;
}

const char *vo_attachment(fz_document *doc, int object, unsigned char **data, size_t *size) {
	begin();
	fz_try(vo_ctx) *size = vo_load_attachment(doc, object, data);
	fz_catch(vo_ctx) return vo_caught();
	return NULL;
}

double vo_tiff_pixels(const unsigned char *data, size_t size, int number) {
	int width = 0, height = 0, x_dpi, y_dpi;
	fz_colorspace *colorspace = NULL;
	fz_try(vo_ctx) {
		fz_load_tiff_info_subimage(vo_ctx, data, size, &width, &height, &x_dpi, &y_dpi, &colorspace, number);
		fz_drop_colorspace(vo_ctx, colorspace);
	} fz_catch(vo_ctx) {
		fz_ignore_error(vo_ctx); // reading the page will report it
		return 0;
	}
	return (double)width * height;
}

static void record_checkboxes(fz_page *page) {
	pdf_page *pdf = pdf_page_from_fz_page(vo_ctx, page);
	for (pdf_annot *w = pdf ? pdf_first_widget(vo_ctx, pdf) : NULL; w; w = pdf_next_widget(vo_ctx, w)) {
		int type = pdf_widget_type(vo_ctx, w);
		if ((type != PDF_WIDGET_TYPE_CHECKBOX && type != PDF_WIDGET_TYPE_RADIOBUTTON) || pdf_annot_flags(vo_ctx, w) & PDF_ANNOT_IS_HIDDEN)
			continue;
		// A radio group shares one value; the state is the button's own.
		const char *state = pdf_to_name(vo_ctx, pdf_dict_gets(vo_ctx, pdf_annot_obj(vo_ctx, w), "AS"));
		if (!*state && type == PDF_WIDGET_TYPE_CHECKBOX)
			state = pdf_annot_field_value(vo_ctx, w);
		vo_emit(VO_CHECKBOX, 0, state && *state && strcmp(state, "Off"), pdf_bound_widget(vo_ctx, w));
	}
}

const char *vo_read(fz_document *doc, int number) {
	fz_page *volatile page = NULL;
	fz_device *volatile dev = NULL;
	fz_link *volatile links = NULL;
	const char *volatile error = NULL;
	begin();
	fz_try(vo_ctx) {
		page = fz_load_page(vo_ctx, doc, number);
		vo_emit(VO_PAGE, 0, 0, fz_bound_page(vo_ctx, page));
		dev = vo_new_recorder();
		fz_run_page_contents(vo_ctx, page, dev, identity, &cookie);
	} fz_catch(vo_ctx) error = vo_caught();
	// A broken annotation or link must not cost the page its contents.
	if (!error) {
		fz_try(vo_ctx) {
			fz_run_page_annots(vo_ctx, page, dev, identity, &cookie);
			vo_emit(VO_FIELDS, 0, 0, no_box);
			fz_run_page_widgets(vo_ctx, page, dev, identity, NULL);
			fz_close_device(vo_ctx, dev);
			record_checkboxes(page);
			if (pdf_specifics(vo_ctx, doc)) {
				char label[64];
				vo_emit(VO_LABEL, 0, 0, no_box);
				vo_emit_string(fz_page_label(vo_ctx, page, label, sizeof label));
			}
			for (fz_link *link = links = fz_load_links(vo_ctx, page); link; link = link->next) {
				if (link->uri && fz_is_external_link(vo_ctx, link->uri)) {
					vo_emit(VO_LINK, 0, 0, link->rect);
					vo_emit_string(link->uri);
				}
			}
			vo_record_comments(page);
		} fz_catch(vo_ctx) add_warning(NULL, vo_caught());
		vo_finish_recorder(dev);
	}
	fz_drop_link(vo_ctx, links);
	vo_drop_recorder(dev);
	fz_drop_page(vo_ctx, page);
	return error;
}

const char *vo_render(fz_document *doc, int number, fz_matrix ctm, int width, int height, int gray, unsigned char *pixels) {
	fz_page *volatile page = NULL;
	fz_pixmap *volatile pixmap = NULL;
	fz_device *volatile dev = NULL;
	const char *volatile error = NULL;
	begin();
	fz_try(vo_ctx) {
		int stride = gray ? width : 4 * width;
		memset(pixels, 0xFF, (size_t)stride * height);
		page = fz_load_page(vo_ctx, doc, number);
		fz_rect bounds = fz_bound_page(vo_ctx, page);
		pixmap = fz_new_pixmap_with_data(vo_ctx, gray ? fz_device_gray(vo_ctx) : fz_device_rgb(vo_ctx), width, height, NULL, !gray, stride, pixels);
		dev = fz_new_draw_device(vo_ctx, identity, pixmap);
		fz_run_page(vo_ctx, page, dev, fz_concat((fz_matrix){1, 0, 0, 1, -bounds.x0, -bounds.y0}, ctm), NULL);
		fz_close_device(vo_ctx, dev);
	} fz_catch(vo_ctx) error = vo_caught();
	fz_drop_device(vo_ctx, dev);
	fz_drop_pixmap(vo_ctx, pixmap);
	fz_drop_page(vo_ctx, page);
	return error;
}
