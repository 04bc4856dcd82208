// The parts of MuPDF 1.28.0 that write a PDF. go-fitz ships no headers for them, so only
// the tests of package mupdf's writer check these declarations.
#ifndef VLMOCR_PDFWRITE_H
#define VLMOCR_PDFWRITE_H

#include "fitz.h"

// MuPDF fills these two itself. They are larger than its own.
typedef struct { int64_t opaque[128]; } pdf_write_options;
typedef struct { int64_t opaque[128]; } pdf_lexbuf;
enum { PDF_LEXBUF_SMALL = 256, PDF_AUTHENTICATED_OWNER = 4 };

typedef struct pdf_processor pdf_processor;
typedef struct pdf_filter_options pdf_filter_options;
typedef pdf_processor *(pdf_filter_factory_fn)(fz_context *, pdf_document *, pdf_processor *, int, fz_matrix, pdf_filter_options *, void *);
typedef struct { pdf_filter_factory_fn *filter; void *options; } pdf_filter_factory;
struct pdf_filter_options { int recurse, instance_forms, ascii, no_update; void *opaque, *complete; pdf_filter_factory *filters; int newlines; };
typedef struct {
	void *opaque;
	fz_image *(*image_filter)(fz_context *, void *, fz_matrix, const char *, fz_image *, fz_rect);
	int (*text_filter)(fz_context *, void *, int *, int, fz_matrix, fz_matrix, fz_rect, int, float, float);
	void *after_text_object, *culler;
} pdf_sanitize_filter_options;

pdf_filter_factory_fn pdf_new_sanitize_filter;
void pdf_filter_page_contents(fz_context *, pdf_document *, pdf_page *, pdf_filter_options *);
void pdf_count_q_balance(fz_context *, pdf_document *, pdf_obj *, pdf_obj *, int *, int *);

pdf_document *pdf_create_document(fz_context *);
void pdf_drop_document(fz_context *, pdf_document *);
pdf_write_options *pdf_parse_write_options(fz_context *, pdf_write_options *, const char *);
void pdf_save_document(fz_context *, pdf_document *, const char *, const pdf_write_options *);

pdf_page *pdf_load_page(fz_context *, pdf_document *, int);
void pdf_page_obj_transform(fz_context *, pdf_obj *, fz_rect *, fz_matrix *);
fz_device *pdf_page_write(fz_context *, pdf_document *, fz_rect, pdf_obj **, fz_buffer **);
pdf_obj *pdf_add_page(fz_context *, pdf_document *, fz_rect, int, pdf_obj *, fz_buffer *);
void pdf_insert_page(fz_context *, pdf_document *, int, pdf_obj *);
pdf_obj *pdf_add_colorspace(fz_context *, pdf_document *, fz_colorspace *);

int pdf_xref_len(fz_context *, pdf_document *);
pdf_obj *pdf_add_object(fz_context *, pdf_document *, pdf_obj *);
void pdf_update_object(fz_context *, pdf_document *, int, pdf_obj *);
pdf_obj *pdf_add_stream(fz_context *, pdf_document *, fz_buffer *, pdf_obj *, int);
void pdf_update_stream(fz_context *, pdf_document *, pdf_obj *, fz_buffer *, int);
void pdf_lexbuf_init(fz_context *, pdf_lexbuf *, int);
void pdf_lexbuf_fin(fz_context *, pdf_lexbuf *);
pdf_obj *pdf_parse_stm_obj(fz_context *, pdf_document *, fz_stream *, pdf_lexbuf *);

pdf_obj *pdf_new_indirect(fz_context *, pdf_document *, int64_t, int);
pdf_obj *pdf_new_array(fz_context *, pdf_document *, int);
pdf_obj *pdf_new_dict(fz_context *, pdf_document *, int);
pdf_obj *pdf_copy_dict(fz_context *, pdf_obj *);
int pdf_is_array(fz_context *, pdf_obj *);
int pdf_is_dict(fz_context *, pdf_obj *);
void pdf_array_push(fz_context *, pdf_obj *, pdf_obj *);
void pdf_array_push_drop(fz_context *, pdf_obj *, pdf_obj *);
pdf_obj *pdf_dict_gets_inheritable(fz_context *, pdf_obj *, const char *);
void pdf_dict_puts(fz_context *, pdf_obj *, const char *, pdf_obj *);
void pdf_dict_puts_drop(fz_context *, pdf_obj *, const char *, pdf_obj *);

#endif
