// The parts of MuPDF 1.28.0 that we call. go-fitz links the library but its
// headers are out of a plain `go build`'s reach, so they are declared here.
// TestDeclarationsMatchHeaders compares them with the real headers.
#ifndef VLMOCR_FITZ_H
#define VLMOCR_FITZ_H

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

#define FZ_VERSION "1.28.0"

typedef struct fz_context fz_context;
typedef struct fz_document fz_document;
typedef struct fz_page fz_page;
typedef struct fz_buffer fz_buffer;
typedef struct fz_pixmap fz_pixmap;
typedef struct fz_colorspace fz_colorspace;
typedef struct fz_separations fz_separations;
typedef struct fz_font fz_font;
typedef struct fz_path fz_path;
typedef struct fz_shade fz_shade;
typedef struct fz_function fz_function;
typedef struct fz_alloc_context fz_alloc_context;
typedef struct fz_locks_context fz_locks_context;
typedef struct fz_device fz_device;

typedef struct { int abort, progress; size_t progress_max; int errors, incomplete; } fz_cookie;
typedef struct { float x, y; } fz_point;
typedef struct { float x0, y0, x1, y1; } fz_rect;
typedef struct { int x0, y0, x1, y1; } fz_irect;
typedef struct { fz_point ul, ur, ll, lr; } fz_quad;
typedef struct { float a, b, c, d, e, f; } fz_matrix;
typedef struct { int chapter, page; } fz_location;
typedef struct { uint8_t ri, bp, op, opm; } fz_color_params;
typedef struct { float x, y, adv; int gid, ucs, cid; } fz_text_item;
typedef struct { int type; union { struct { int color_transform; } jpeg; int64_t whole[4]; } u; } fz_compression_params;
typedef struct { int refs; fz_compression_params params; fz_buffer *buffer; } fz_compressed_buffer;

// Of these structs, which MuPDF allocates, only the leading fields are declared.
typedef struct { unsigned is_mono : 1, is_serif : 1, is_bold : 1, is_italic : 1, ft_substitute : 1; } fz_font_flags_t;
typedef struct { int refs, error, eof, progressive; int64_t pos; int avail, bits; unsigned char *rp, *wp; } fz_stream;
typedef struct { int refs, start_cap, dash_cap, end_cap, linejoin; float linewidth; } fz_stroke_state;
// orientation is unused here, but Windows starts it after the whole of the bit fields, which moves mask.
typedef struct fz_image { void *storable[4]; int w, h; uint8_t n, bpc; unsigned imagemask : 1, interpolate : 1, use_colorkey : 1, use_decode : 1; uint8_t orientation; struct fz_image *mask; int xres, yres; fz_colorspace *colorspace; } fz_image;
typedef struct fz_link { int refs; struct fz_link *next; fz_rect rect; char *uri; } fz_link;
typedef struct fz_outline { int refs; char *title, *uri; fz_location page; float x, y; struct fz_outline *next, *down; } fz_outline;
typedef struct fz_text_span { fz_font *font; fz_matrix trm; unsigned wmode : 1, rest : 24; int len, cap; fz_text_item *items; struct fz_text_span *next; } fz_text_span;
typedef struct { int refs; fz_text_span *head; } fz_text;

typedef struct {
	void (*moveto)(fz_context *, void *, float, float);
	void (*lineto)(fz_context *, void *, float, float);
	void (*curveto)(fz_context *, void *, float, float, float, float, float, float);
	void (*closepath)(fz_context *, void *);
	void *quadto, *curvetov, *curvetoy, *rectto;
} fz_path_walker;

#define PAINT fz_colorspace *, const float *, float, fz_color_params
struct fz_device {
	int refs, hints, flags;
	void *close_device, *drop_device;
	void (*fill_path)(fz_context *, fz_device *, const fz_path *, int, fz_matrix, PAINT);
	void (*stroke_path)(fz_context *, fz_device *, const fz_path *, const fz_stroke_state *, fz_matrix, PAINT);
	void (*clip_path)(fz_context *, fz_device *, const fz_path *, int, fz_matrix, fz_rect);
	void *clip_stroke_path;
	void (*fill_text)(fz_context *, fz_device *, const fz_text *, fz_matrix, PAINT);
	void (*stroke_text)(fz_context *, fz_device *, const fz_text *, const fz_stroke_state *, fz_matrix, PAINT);
	void (*clip_text)(fz_context *, fz_device *, const fz_text *, fz_matrix, fz_rect);
	void *clip_stroke_text;
	void (*ignore_text)(fz_context *, fz_device *, const fz_text *, fz_matrix);
	void (*fill_shade)(fz_context *, fz_device *, fz_shade *, fz_matrix, float, fz_color_params);
	void (*fill_image)(fz_context *, fz_device *, fz_image *, fz_matrix, float, fz_color_params);
	void (*fill_image_mask)(fz_context *, fz_device *, fz_image *, fz_matrix, PAINT);
	void (*clip_image_mask)(fz_context *, fz_device *, fz_image *, fz_matrix, fz_rect);
	void (*pop_clip)(fz_context *, fz_device *);
	void (*begin_mask)(fz_context *, fz_device *, fz_rect, int, fz_colorspace *, const float *, fz_color_params);
	void (*end_mask)(fz_context *, fz_device *, fz_function *);
	void (*begin_group)(fz_context *, fz_device *, fz_rect, fz_colorspace *, int, int, int, float);
	void (*end_group)(fz_context *, fz_device *);
	int (*begin_tile)(fz_context *, fz_device *, fz_rect, fz_rect, float, float, fz_matrix, int, int);
	void (*end_tile)(fz_context *, fz_device *);
	void *render_flags, *set_default_colorspaces, *begin_layer, *end_layer;
	void (*begin_structure)(fz_context *, fz_device *, int, const char *, int);
	void (*end_structure)(fz_context *, fz_device *);
	void (*begin_metatext)(fz_context *, fz_device *, int, const char *);
	void (*end_metatext)(fz_context *, fz_device *);
	fz_rect d1_rect;
	int container_len, container_cap;
	void *container, *passthrough;
};
#undef PAINT

enum { FZ_METATEXT_ACTUALTEXT = 0, FZ_STRUCTURE_P = 17, FZ_STRUCTURE_H1 = 19, FZ_STRUCTURE_H6 = 24, FZ_IMAGE_JPEG = 10 };
typedef enum { FZ_DEFLATE_DEFAULT = -1 } fz_deflate_level;
typedef enum { FZ_PERMISSION_EDIT = 'e' } fz_permission;

#ifdef _WIN32
typedef jmp_buf sigjmp_buf;
#define sigsetjmp(buffer, mask) setjmp(buffer)
#endif
#define fz_try(ctx) if (!sigsetjmp(*fz_push_try(ctx), 0)) if (fz_do_try(ctx)) do
#define fz_catch(ctx) while (0); if (fz_do_catch(ctx))

// BEGIN PROTOTYPES
sigjmp_buf *fz_push_try(fz_context *);
int fz_do_try(fz_context *);
int fz_do_catch(fz_context *);
const char *fz_caught_message(fz_context *);
void fz_ignore_error(fz_context *);
void fz_rethrow(fz_context *);
void fz_flush_warnings(fz_context *);
void *fz_realloc(fz_context *, void *, size_t);
fz_context *fz_new_context_imp(const fz_alloc_context *, const fz_locks_context *, size_t, const char *);
void fz_register_document_handlers(fz_context *);
void fz_set_error_callback(fz_context *, void (*)(void *, const char *), void *);
void fz_set_warning_callback(fz_context *, void (*)(void *, const char *), void *);
void fz_disable_icc(fz_context *);
void fz_install_load_system_font_funcs(fz_context *, fz_font *(*)(fz_context *, const char *, int, int, int), fz_font *(*)(fz_context *, const char *, int, int), fz_font *(*)(fz_context *, int, int, int, int, int));
const unsigned char *fz_lookup_base14_font(fz_context *, const char *, int *);
fz_font *fz_new_font_from_memory(fz_context *, const char *, const unsigned char *, int, int, int);
const char *fz_font_name(fz_context *, fz_font *);
fz_font_flags_t *fz_font_flags(fz_font *);
fz_font *fz_keep_font(fz_context *, fz_font *);
void fz_drop_font(fz_context *, fz_font *);
void fz_get_glyph_name(fz_context *, fz_font *, int, char *, int);
fz_rect fz_bound_glyph(fz_context *, fz_font *, int, fz_matrix);
void *fz_font_ft_face(fz_context *, fz_font *);
fz_stream *fz_open_file(fz_context *, const char *);
fz_stream *fz_open_memory(fz_context *, const unsigned char *, size_t);
void fz_drop_stream(fz_context *, fz_stream *);
fz_document *fz_open_document_with_stream(fz_context *, const char *, fz_stream *);
void fz_drop_document(fz_context *, fz_document *);
int fz_needs_password(fz_context *, fz_document *);
int fz_authenticate_password(fz_context *, fz_document *, const char *);
int fz_count_pages(fz_context *, fz_document *);
int fz_lookup_metadata(fz_context *, fz_document *, const char *, char *, size_t);
const char *fz_page_label(fz_context *, fz_page *, char *, int);
fz_outline *fz_load_outline(fz_context *, fz_document *);
void fz_drop_outline(fz_context *, fz_outline *);
int fz_page_number_from_location(fz_context *, fz_document *, fz_location);
fz_page *fz_load_page(fz_context *, fz_document *, int);
void fz_drop_page(fz_context *, fz_page *);
fz_rect fz_bound_page(fz_context *, fz_page *);
void fz_run_page(fz_context *, fz_page *, fz_device *, fz_matrix, fz_cookie *);
void fz_run_page_contents(fz_context *, fz_page *, fz_device *, fz_matrix, fz_cookie *);
void fz_run_page_annots(fz_context *, fz_page *, fz_device *, fz_matrix, fz_cookie *);
void fz_run_page_widgets(fz_context *, fz_page *, fz_device *, fz_matrix, fz_cookie *);
fz_link *fz_load_links(fz_context *, fz_page *);
void fz_drop_link(fz_context *, fz_link *);
int fz_is_external_link(fz_context *, const char *);
fz_device *fz_new_device_of_size(fz_context *, int);
fz_device *fz_new_draw_device(fz_context *, fz_matrix, fz_pixmap *);
void fz_close_device(fz_context *, fz_device *);
void fz_drop_device(fz_context *, fz_device *);
fz_rect fz_device_current_scissor(fz_context *, fz_device *);
fz_colorspace *fz_device_gray(fz_context *);
fz_colorspace *fz_device_rgb(fz_context *);
fz_colorspace *fz_device_cmyk(fz_context *);
void fz_convert_color(fz_context *, fz_colorspace *, const float *, fz_colorspace *, float *, fz_colorspace *, fz_color_params);
int fz_colorspace_is_gray(fz_context *, fz_colorspace *);
fz_pixmap *fz_new_pixmap_with_data(fz_context *, fz_colorspace *, int, int, fz_separations *, int, int, unsigned char *);
void fz_drop_pixmap(fz_context *, fz_pixmap *);
int fz_colorspace_is_rgb(fz_context *, fz_colorspace *);
fz_compressed_buffer *fz_compressed_image_buffer(fz_context *, fz_image *);
fz_buffer *fz_keep_buffer(fz_context *, fz_buffer *);
void fz_drop_buffer(fz_context *, fz_buffer *);
size_t fz_buffer_storage(fz_context *, fz_buffer *, unsigned char **);
int fz_is_lossy_image(fz_context *, fz_image *);
void fz_walk_path(fz_context *, const fz_path *, const fz_path_walker *, void *);
int fz_path_is_rect(fz_context *, const fz_path *, fz_matrix);
fz_rect fz_bound_shade(fz_context *, fz_shade *, fz_matrix);
fz_matrix fz_concat(fz_matrix, fz_matrix);
float fz_matrix_expansion(fz_matrix);
fz_rect fz_transform_rect(fz_rect, fz_matrix);
fz_rect fz_intersect_rect(fz_rect, fz_rect);
fz_rect fz_rect_from_quad(fz_quad);
int fz_runetochar(char *, int);
int fz_encode_character(fz_context *, fz_font *, int);
fz_pixmap *fz_render_glyph_pixmap(fz_context *, fz_font *, int, fz_matrix *, const fz_irect *, int);
fz_irect fz_pixmap_bbox(fz_context *, const fz_pixmap *);
int fz_pixmap_stride(fz_context *, const fz_pixmap *);
int fz_pixmap_components(fz_context *, const fz_pixmap *);
unsigned char *fz_pixmap_samples(fz_context *, const fz_pixmap *);
void fz_drop_colorspace(fz_context *, fz_colorspace *);
int fz_unicode_from_glyph_name_strict(const char *);
fz_buffer *fz_new_buffer(fz_context *, size_t);
fz_buffer *fz_new_buffer_from_data(fz_context *, unsigned char *, size_t);
void fz_append_data(fz_context *, fz_buffer *, const void *, size_t);
void fz_append_string(fz_context *, fz_buffer *, const char *);
void fz_append_printf(fz_context *, fz_buffer *, const char *, ...);
unsigned char *fz_new_deflated_data_from_buffer(fz_context *, size_t *, fz_buffer *, fz_deflate_level);
fz_buffer *fz_compress_ccitt_fax_g4(fz_context *, const unsigned char *, int, int, ptrdiff_t);
int fz_has_permission(fz_context *, fz_document *, fz_permission);
fz_image *fz_keep_image(fz_context *, fz_image *);
fz_matrix fz_invert_matrix(fz_matrix);
// END PROTOTYPES

void fz_load_tiff_info_subimage(fz_context *, const unsigned char *, size_t, int *, int *, int *, int *, fz_colorspace **, int);

// go-fitz ships no headers for the PDF layer.
typedef struct pdf_page pdf_page;
typedef struct pdf_annot pdf_annot;
typedef struct pdf_obj pdf_obj;
typedef struct pdf_document pdf_document;
enum { PDF_WIDGET_TYPE_CHECKBOX = 2, PDF_WIDGET_TYPE_RADIOBUTTON = 5, PDF_ANNOT_IS_HIDDEN = 2 };
pdf_document *pdf_specifics(fz_context *, fz_document *);
int pdf_was_repaired(fz_context *, pdf_document *);
pdf_page *pdf_page_from_fz_page(fz_context *, fz_page *);
pdf_annot *pdf_first_widget(fz_context *, pdf_page *);
pdf_annot *pdf_next_widget(fz_context *, pdf_annot *);
int pdf_widget_type(fz_context *, pdf_annot *);
int pdf_annot_flags(fz_context *, pdf_annot *);
fz_rect pdf_bound_widget(fz_context *, pdf_annot *);
pdf_obj *pdf_annot_obj(fz_context *, pdf_annot *);
const char *pdf_annot_field_value(fz_context *, pdf_annot *);
pdf_obj *pdf_dict_gets(fz_context *, pdf_obj *, const char *);
const char *pdf_to_name(fz_context *, pdf_obj *);
pdf_annot *pdf_first_annot(fz_context *, pdf_page *);
pdf_annot *pdf_next_annot(fz_context *, pdf_annot *);
void pdf_page_transform(fz_context *, pdf_page *, fz_rect *, fz_matrix *);
pdf_obj *pdf_trailer(fz_context *, pdf_document *);
pdf_obj *pdf_lookup_page_obj(fz_context *, pdf_document *, int);
pdf_obj *pdf_load_name_tree(fz_context *, pdf_document *, pdf_obj *);
fz_buffer *pdf_load_stream_number(fz_context *, pdf_document *, int);
pdf_obj *pdf_new_name(fz_context *, const char *);
void pdf_drop_obj(fz_context *, pdf_obj *);
pdf_obj *pdf_dict_getp(fz_context *, pdf_obj *, const char *);
int pdf_dict_len(fz_context *, pdf_obj *);
pdf_obj *pdf_dict_get_key(fz_context *, pdf_obj *, int);
pdf_obj *pdf_dict_get_val(fz_context *, pdf_obj *, int);
int pdf_array_len(fz_context *, pdf_obj *);
pdf_obj *pdf_array_get(fz_context *, pdf_obj *, int);
int pdf_is_stream(fz_context *, pdf_obj *);
int pdf_to_bool(fz_context *, pdf_obj *);
int pdf_to_int(fz_context *, pdf_obj *);
int pdf_to_num(fz_context *, pdf_obj *);
const char *pdf_to_text_string(fz_context *, pdf_obj *);
fz_rect pdf_to_rect(fz_context *, pdf_obj *);
fz_quad pdf_to_quad(fz_context *, pdf_obj *, int);

#endif
