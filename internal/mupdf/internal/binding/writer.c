// Adding text to a PDF's pages, or to a new PDF of another file's pages.
//
// An error ends the writing, so objects that were made before it are not all dropped.
#include <stdio.h>
#include <string.h>

#include "binding.h"
#include "pdfwrite.h"

#define MAX_FIELD_DEPTH 32
#define MAX_FIELDS 1000000 // ends a walk through fields that contain themselves
#define PAGE_PICTURE_COVER 0.7 // as in package textlayer
#define INVISIBLE_RENDER_MODE 3

// unfiltered_page is the page's dictionary as it was before vo_remove_text.
static pdf_obj *unfiltered_page;

static pdf_obj *get(pdf_obj *dict, const char *path) { return pdf_dict_getp(vo_ctx, dict, path); }

static int has_signature(pdf_obj *fields, int depth, int *budget) {
	for (int i = 0; i < pdf_array_len(vo_ctx, fields) && depth < MAX_FIELD_DEPTH && --*budget > 0; i++) {
		pdf_obj *field = pdf_array_get(vo_ctx, fields, i);
		if (get(field, "V/ByteRange") || has_signature(get(field, "Kids"), depth + 1, budget))
			return 1;
	}
	return 0;
}

static int is_owner(fz_document *doc, const char *password) {
	int access = fz_authenticate_password(vo_ctx, doc, password);
	if (!access)
		fz_authenticate_password(vo_ctx, doc, ""); // a wrong password spoils the key
	return access & PDF_AUTHENTICATED_OWNER;
}

static int protection_of(fz_document *doc, pdf_document *pdf, const char *password) {
	pdf_obj *trailer = pdf_trailer(vo_ctx, pdf);
	int flags = 0, budget = MAX_FIELDS;
	if (pdf_dict_len(vo_ctx, get(trailer, "Root/Perms")) || has_signature(get(trailer, "Root/AcroForm/Fields"), 0, &budget))
		flags |= VO_SIGNED;
	if (get(trailer, "Encrypt"))
		flags |= VO_ENCRYPTED;
	if (flags & VO_ENCRYPTED && !fz_has_permission(vo_ctx, doc, FZ_PERMISSION_EDIT) && !is_owner(doc, password))
		flags |= VO_READ_ONLY;
	return flags;
}

const char *vo_begin_pdf(fz_document *doc, const char *password, pdf_document **out, int *flags) {
	fz_try(vo_ctx) {
		if ((*out = pdf_specifics(vo_ctx, doc)))
			*flags = VO_IS_PDF | protection_of(doc, *out, password);
		else
			*out = pdf_create_document(vo_ctx);
	} fz_catch(vo_ctx) return vo_caught();
	return NULL;
}

static void forget_unfiltered_page(void) {
	pdf_drop_obj(vo_ctx, unfiltered_page);
	unfiltered_page = NULL;
}

void vo_end_pdf(fz_document *doc, pdf_document *out) {
	forget_unfiltered_page();
	if (out != pdf_specifics(vo_ctx, doc))
		pdf_drop_document(vo_ctx, out);
}

static pdf_obj *parse(pdf_document *out, const char *source) {
	pdf_lexbuf lexbuf;
	fz_stream *stream = fz_open_memory(vo_ctx, (const unsigned char *)source, strlen(source));
	pdf_lexbuf_init(vo_ctx, &lexbuf, PDF_LEXBUF_SMALL);
	pdf_obj *obj = pdf_parse_stm_obj(vo_ctx, out, stream, &lexbuf);
	pdf_lexbuf_fin(vo_ctx, &lexbuf);
	fz_drop_stream(vo_ctx, stream);
	return obj;
}

// compress stores a stream without loss: a bilevel picture as a fax, and the rest deflated.
static void compress(pdf_document *out, pdf_obj *stream) {
	fz_buffer *plain = pdf_load_stream_number(vo_ctx, out, pdf_to_num(vo_ctx, stream)), *packed;
	unsigned char *data;
	size_t size = fz_buffer_storage(vo_ctx, plain, &data);
	int width = pdf_to_int(vo_ctx, get(stream, "Width")), height = pdf_to_int(vo_ctx, get(stream, "Height")), stride = (width + 7) / 8;
	if (pdf_to_int(vo_ctx, get(stream, "BitsPerComponent")) == 1 && size == (size_t)stride * height) {
		char parameters[80];
		snprintf(parameters, sizeof parameters, "<</K -1/Columns %d/Rows %d>>", width, height);
		packed = fz_compress_ccitt_fax_g4(vo_ctx, data, width, height, stride);
		pdf_dict_puts_drop(vo_ctx, stream, "Filter", pdf_new_name(vo_ctx, "CCITTFaxDecode"));
		pdf_dict_puts_drop(vo_ctx, stream, "DecodeParms", parse(out, parameters));
	} else {
		data = fz_new_deflated_data_from_buffer(vo_ctx, &size, plain, FZ_DEFLATE_DEFAULT);
		packed = fz_new_buffer_from_data(vo_ctx, data, size);
		pdf_dict_puts_drop(vo_ctx, stream, "Filter", pdf_new_name(vo_ctx, "FlateDecode"));
	}
	pdf_update_stream(vo_ctx, out, stream, packed, 1);
	fz_drop_buffer(vo_ctx, packed);
	fz_drop_buffer(vo_ctx, plain);
}

// compress_from compresses the new streams at once, or a long TIFF would fill the memory.
// Saving compresses nothing, so that the source's streams stay as they are.
static void compress_from(pdf_document *out, int first) {
	for (int number = first; number < pdf_xref_len(vo_ctx, out); number++) {
		pdf_obj *obj = pdf_new_indirect(vo_ctx, out, number, 0);
		if (pdf_is_stream(vo_ctx, obj) && !get(obj, "Filter"))
			compress(out, obj);
		pdf_drop_obj(vo_ctx, obj);
	}
}

// drop_default_profiles undoes MuPDF's giving its own colour profile to a picture that had none.
static void drop_default_profiles(pdf_document *out, int first) {
	const char *names[] = {"DeviceGray", "DeviceRGB", "DeviceCMYK"};
	fz_colorspace *defaults[] = {fz_device_gray(vo_ctx), fz_device_rgb(vo_ctx), fz_device_cmyk(vo_ctx)};
	for (int i = 0; i < 3; i++) {
		pdf_obj *profile = pdf_add_colorspace(vo_ctx, out, defaults[i]); // the same object each time
		for (int number = first; number < pdf_xref_len(vo_ctx, out); number++) {
			pdf_obj *obj = pdf_new_indirect(vo_ctx, out, number, 0);
			if (pdf_to_num(vo_ctx, profile) && pdf_to_num(vo_ctx, get(obj, "ColorSpace")) == pdf_to_num(vo_ctx, profile))
				pdf_dict_puts_drop(vo_ctx, obj, "ColorSpace", pdf_new_name(vo_ctx, names[i]));
			pdf_drop_obj(vo_ctx, obj);
		}
		pdf_drop_obj(vo_ctx, profile);
	}
}

const char *vo_copy_page(fz_document *doc, pdf_document *out, int number) {
	fz_page *volatile page = NULL;
	fz_device *volatile dev = NULL;
	const char *volatile error = NULL;
	fz_try(vo_ctx) {
		pdf_obj *resources = NULL;
		fz_buffer *contents = NULL;
		int first = pdf_xref_len(vo_ctx, out);
		page = fz_load_page(vo_ctx, doc, number);
		fz_rect bounds = fz_bound_page(vo_ctx, page), media_box = {0, 0, bounds.x1 - bounds.x0, bounds.y1 - bounds.y0};
		dev = pdf_page_write(vo_ctx, out, media_box, &resources, &contents);
		fz_run_page(vo_ctx, page, dev, (fz_matrix){1, 0, 0, 1, -bounds.x0, -bounds.y0}, NULL);
		fz_close_device(vo_ctx, dev);
		pdf_obj *added = pdf_add_page(vo_ctx, out, media_box, 0, resources, contents);
		pdf_insert_page(vo_ctx, out, -1, added);
		pdf_drop_obj(vo_ctx, added);
		pdf_drop_obj(vo_ctx, resources);
		fz_drop_buffer(vo_ctx, contents);
		compress_from(out, first);
		drop_default_profiles(out, first);
	} fz_catch(vo_ctx) error = vo_caught();
	fz_drop_device(vo_ctx, dev);
	fz_drop_page(vo_ctx, page);
	return error;
}

const char *vo_add_object(pdf_document *out, const char *source, const unsigned char *stream, size_t size, int *number) {
	fz_try(vo_ctx) {
		pdf_obj *obj = parse(out, source), *added = pdf_add_object(vo_ctx, out, obj);
		*number = pdf_to_num(vo_ctx, added);
		if (size) {
			fz_buffer *data = fz_new_buffer(vo_ctx, size);
			fz_append_data(vo_ctx, data, stream, size);
			pdf_update_stream(vo_ctx, out, added, data, 0);
			fz_drop_buffer(vo_ctx, data);
			compress(out, added);
		}
		pdf_drop_obj(vo_ctx, added);
		pdf_drop_obj(vo_ctx, obj);
	} fz_catch(vo_ctx) return vo_caught();
	return NULL;
}

static void push_contents(pdf_obj *array, pdf_obj *contents) {
	if (pdf_is_stream(vo_ctx, contents))
		pdf_array_push(vo_ctx, array, contents);
	for (int i = 0; i < pdf_array_len(vo_ctx, contents); i++)
		pdf_array_push(vo_ctx, array, pdf_array_get(vo_ctx, contents, i));
}

typedef struct { int under_picture; float page_area; } text_removal;

static fz_image *note_picture(fz_context *ctx, void *opaque, fz_matrix ctm, const char *name, fz_image *image, fz_rect scissor) {
	text_removal *removal = opaque;
	float side = fz_matrix_expansion(ctm);
	if (side * side >= PAGE_PICTURE_COVER * removal->page_area)
		removal->under_picture = 0;
	// The filter drops the inline image that it gets back, but not a named one.
	return strcmp(name, "<inline>") ? image : fz_keep_image(ctx, image);
}

static int is_hidden(fz_context *ctx, void *opaque, int *characters, int length, fz_matrix trm, fz_matrix ctm, fz_rect box, int mode, float fill_alpha, float stroke_alpha) {
	return ((text_removal *)opaque)->under_picture || mode == INVISIBLE_RENDER_MODE || (mode == 0 && fill_alpha == 0);
}

const char *vo_remove_text(pdf_document *out, int number, int under_picture) {
	pdf_page *volatile page = NULL;
	const char *volatile error = NULL;
	forget_unfiltered_page();
	fz_try(vo_ctx) {
		pdf_obj *dict = pdf_lookup_page_obj(vo_ctx, out, number);
		unfiltered_page = pdf_copy_dict(vo_ctx, dict);
		// Given an array, the filter writes a new stream. It would write over a single one, which pages may share.
		pdf_obj *contents = pdf_new_array(vo_ctx, out, 1);
		push_contents(contents, get(dict, "Contents"));
		pdf_dict_puts_drop(vo_ctx, dict, "Contents", contents);

		fz_rect box;
		fz_matrix ctm;
		pdf_page_obj_transform(vo_ctx, dict, &box, &ctm);
		text_removal removal = {under_picture, (box.x1 - box.x0) * (box.y1 - box.y0)};
		pdf_sanitize_filter_options sanitize = {.opaque = &removal, .image_filter = note_picture, .text_filter = is_hidden};
		pdf_filter_factory filters[] = {{pdf_new_sanitize_filter, &sanitize}, {0}};
		int first = pdf_xref_len(vo_ctx, out);
		page = pdf_load_page(vo_ctx, out, number);
		pdf_filter_page_contents(vo_ctx, out, page, &(pdf_filter_options){.instance_forms = 1, .filters = filters});
		compress_from(out, first);
	} fz_catch(vo_ctx) error = vo_caught();
	fz_drop_page(vo_ctx, (fz_page *)page);
	return error;
}

const char *vo_restore_text(pdf_document *out, int number) {
	fz_try(vo_ctx) {
		if (unfiltered_page)
			pdf_update_object(vo_ctx, out, pdf_to_num(vo_ctx, pdf_lookup_page_obj(vo_ctx, out, number)), unfiltered_page);
	} fz_catch(vo_ctx) return vo_caught();
	forget_unfiltered_page();
	return NULL;
}

// own_dict gives parent its own copy of a dictionary that pages may share.
static pdf_obj *own_dict(pdf_document *out, pdf_obj *parent, const char *key, pdf_obj *shared) {
	pdf_obj *own = pdf_is_dict(vo_ctx, shared) ? pdf_copy_dict(vo_ctx, shared) : pdf_new_dict(vo_ctx, out, 1);
	pdf_dict_puts_drop(vo_ctx, parent, key, own);
	return own;
}

static void push_stream(pdf_document *out, pdf_obj *array, fz_buffer *data) {
	pdf_array_push_drop(vo_ctx, array, pdf_add_stream(vo_ctx, out, data, NULL, 0));
	fz_drop_buffer(vo_ctx, data);
}

static fz_buffer *repeat(const char *operator, int count) {
	fz_buffer *data = fz_new_buffer(vo_ctx, 64);
	while (count-- > 0)
		fz_append_string(vo_ctx, data, operator);
	return data;
}

const char *vo_add_text(pdf_document *out, int number, int font, const unsigned char *text, size_t size) {
	fz_try(vo_ctx) {
		pdf_obj *page = pdf_lookup_page_obj(vo_ctx, out, number);
		pdf_obj *resources = own_dict(out, page, "Resources", pdf_dict_gets_inheritable(vo_ctx, page, "Resources"));
		pdf_obj *fonts = own_dict(out, resources, "Font", get(resources, "Font"));
		char name[32];
		int suffix = 0;
		do snprintf(name, sizeof name, "Invisible%d", suffix++);
		while (get(fonts, name));
		pdf_dict_puts_drop(vo_ctx, fonts, name, pdf_new_indirect(vo_ctx, out, font, 0));

		// The page's own contents are enclosed in q and Q, so that their state ends with them.
		int saves = 0, restores = 0, first = pdf_xref_len(vo_ctx, out);
		pdf_obj *contents = pdf_new_array(vo_ctx, out, 3);
		if (get(page, "Contents"))
			pdf_count_q_balance(vo_ctx, out, resources, get(page, "Contents"), &saves, &restores);
		push_stream(out, contents, repeat("q\n", saves + 1));
		push_contents(contents, get(page, "Contents"));

		fz_rect box;
		fz_matrix to_display;
		pdf_page_obj_transform(vo_ctx, page, &box, &to_display);
		box = fz_transform_rect(box, to_display);
		fz_matrix m = fz_concat((fz_matrix){1, 0, 0, 1, box.x0, box.y0}, fz_invert_matrix(to_display));
		fz_buffer *overlay = repeat("\nQ", restores + 1);
		fz_append_printf(vo_ctx, overlay, "\nq %g %g %g %g %g %g cm\nBT /%s 1 Tf %d Tr\n", m.a, m.b, m.c, m.d, m.e, m.f, name, INVISIBLE_RENDER_MODE);
		fz_append_data(vo_ctx, overlay, text, size);
		fz_append_string(vo_ctx, overlay, "ET Q\n");
		push_stream(out, contents, overlay);
		pdf_dict_puts_drop(vo_ctx, page, "Contents", contents);
		compress_from(out, first);
	} fz_catch(vo_ctx) return vo_caught();
	return NULL;
}

const char *vo_save_pdf(pdf_document *out, const char *path) {
	fz_try(vo_ctx) {
		pdf_write_options options;
		pdf_parse_write_options(vo_ctx, &options, "garbage=compact,encrypt=keep,regenerate-id=no");
		pdf_save_document(vo_ctx, out, path, &options);
	} fz_catch(vo_ctx) return vo_caught();
	return NULL;
}
