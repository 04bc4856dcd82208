// Reviewers' comments and attached files.
#include <string.h>

#include "binding.h"

static const fz_rect no_box;

// kept_file is the attachment that was loaded last.
static fz_buffer *kept_file;

static pdf_obj *get(pdf_obj *dict, const char *path) { return pdf_dict_getp(vo_ctx, dict, path); }

static const char *text_of(pdf_obj *dict, const char *key) { return pdf_to_text_string(vo_ctx, get(dict, key)); }

// Free text is left out, because it is drawn and so is among the page's words.
static int is_comment(pdf_obj *annot) {
	static const char *const types[] = {
		"Text", "Highlight", "Underline", "Squiggly", "StrikeOut", "Caret", "Line", "Square", "Circle", "Polygon", "PolyLine", "Ink", "Stamp",
	};
	const char *type = pdf_to_name(vo_ctx, get(annot, "Subtype"));
	for (size_t i = 0; i < sizeof types / sizeof *types; i++)
		if (!strcmp(type, types[i]))
			return *text_of(annot, "Contents");
	return 0;
}

void vo_record_comments(fz_page *page) {
	pdf_page *pdf = pdf_page_from_fz_page(vo_ctx, page);
	for (pdf_annot *a = pdf ? pdf_first_annot(vo_ctx, pdf) : NULL; a; a = pdf_next_annot(vo_ctx, a)) {
		pdf_obj *annot = pdf_annot_obj(vo_ctx, a);
		if (!is_comment(annot))
			continue;
		fz_rect media_box;
		fz_matrix ctm;
		pdf_page_transform(vo_ctx, pdf, &media_box, &ctm);
		// A reply refers to the same text as the comment that it answers.
		pdf_obj *target = get(annot, "IRT") ? get(annot, "IRT") : annot, *quads = get(target, "QuadPoints");
		int note = !strcmp(pdf_to_name(vo_ctx, get(target, "Subtype")), "Text");
		vo_emit(VO_COMMENT, note, 0, fz_transform_rect(pdf_to_rect(vo_ctx, get(target, "Rect")), ctm));
		vo_emit_string(text_of(annot, "Contents"));
		vo_emit(VO_DETAIL, 0, 0, no_box);
		vo_emit_string(text_of(annot, "T"));
		for (int i = 0; i + 8 <= pdf_array_len(vo_ctx, quads); i += 8)
			vo_emit(VO_MARKED, 0, 0, fz_transform_rect(fz_rect_from_quad(pdf_to_quad(vo_ctx, quads, i)), ctm));
	}
}

static void record_attachment(pdf_obj *spec, const char *fallback_name, const char *fallback_description) {
	pdf_obj *stream = get(spec, "EF/F") ? get(spec, "EF/F") : get(spec, "EF/UF");
	if (!pdf_is_stream(vo_ctx, stream))
		return;
	const char *name = *text_of(spec, "UF") ? text_of(spec, "UF") : text_of(spec, "F"), *description = text_of(spec, "Desc");
	int size = pdf_to_int(vo_ctx, get(stream, "Params/Size"));
	vo_emit(VO_ATTACHMENT, 0, pdf_to_num(vo_ctx, stream), no_box);
	vo_emit_string(*name ? name : fallback_name);
	vo_emit(VO_DETAIL, 0, size > 0 ? size : 0, no_box);
	vo_emit_string(*description ? description : fallback_description);
}

static void record_named_attachments(pdf_document *pdf) {
	pdf_obj *volatile key = NULL, *volatile files = NULL;
	fz_try(vo_ctx) {
		key = pdf_new_name(vo_ctx, "EmbeddedFiles");
		files = pdf_load_name_tree(vo_ctx, pdf, key);
		for (int i = 0; i < pdf_dict_len(vo_ctx, files); i++)
			record_attachment(pdf_dict_get_val(vo_ctx, files, i), pdf_to_name(vo_ctx, pdf_dict_get_key(vo_ctx, files, i)), "");
	} fz_catch(vo_ctx) fz_ignore_error(vo_ctx); // those on the pages may still be found
	pdf_drop_obj(vo_ctx, files);
	pdf_drop_obj(vo_ctx, key);
}

void vo_record_attachments(fz_document *doc) {
	pdf_document *pdf = pdf_specifics(vo_ctx, doc);
	if (!pdf)
		return;
	pdf_obj *root = get(pdf_trailer(vo_ctx, pdf), "Root");
	int xfa = get(root, "AcroForm/XFA") != NULL, dynamic = xfa && pdf_to_bool(vo_ctx, get(root, "NeedsRendering"));
	vo_emit(VO_FEATURES, !!get(root, "Collection") * VO_PORTFOLIO | xfa * VO_XFA | dynamic * VO_DYNAMIC_XFA, 0, no_box);
	record_named_attachments(pdf);
	for (int page = 0, pages = fz_count_pages(vo_ctx, doc); page < pages; page++) {
		pdf_obj *annots = get(pdf_lookup_page_obj(vo_ctx, pdf, page), "Annots");
		for (int i = 0; i < pdf_array_len(vo_ctx, annots); i++) {
			pdf_obj *annot = pdf_array_get(vo_ctx, annots, i);
			if (get(annot, "FS"))
				record_attachment(get(annot, "FS"), "", text_of(annot, "Contents"));
		}
	}
}

void vo_forget_attachment(void) {
	fz_drop_buffer(vo_ctx, kept_file);
	kept_file = NULL;
}

size_t vo_load_attachment(fz_document *doc, int object, unsigned char **data) {
	kept_file = pdf_load_stream_number(vo_ctx, pdf_specifics(vo_ctx, doc), object);
	return fz_buffer_storage(vo_ctx, kept_file, data);
}
