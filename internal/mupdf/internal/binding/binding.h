// Our side of the binding. Each function catches MuPDF's exceptions and returns
// their message, or NULL. There is one context, so calls must not overlap.
#ifndef VLMOCR_BINDING_H
#define VLMOCR_BINDING_H

#include "fitz.h"

// A page crosses into Go as a list of these. Package display reads them, and
// says what the fields mean for each kind.
typedef struct { uint16_t kind, flags; uint32_t value; float v[4]; } vo_record;

enum {
	VO_PAGE, VO_FONT, VO_CLIP, VO_RUN, VO_GLYPH, VO_RULE, VO_SHAPE, VO_IMAGE, VO_LINK, VO_CHECKBOX,
	VO_BEGIN_TAG, VO_END_TAG, VO_BEGIN_ACTUAL, VO_END_ACTUAL, VO_FIELDS, VO_BOOKMARK, VO_METADATA, VO_LABEL, VO_STRING,
	VO_OUTLINE,
	VO_GLYPH_INFO, VO_BITMAP, VO_SMALL_PATH, VO_COMMENT, VO_MARKED, VO_ATTACHMENT, VO_DETAIL, VO_FEATURES,
};
enum { VO_MONO = 1, VO_BOLD = 2, VO_ITALIC = 4, VO_TYPE3 = 8, VO_FONT_SHIFT = 4 };
enum { VO_STROKED = 1, VO_INVISIBLE = 2, VO_VERTICAL = 4, VO_PATTERNED = 8 };
enum { VO_CODE_ONLY = 1, VO_CONTINUES = 2, VO_NO_OUTLINE = 4, VO_MARK = 8 };
enum { VO_FILLED = 1, VO_RECT = 2, VO_CURVED = 4, VO_OPAQUE = 8, VO_COLORED = 16, VO_LOSSY = 32, VO_PLAIN_JPEG = 64, VO_EVEN_ODD = 128, VO_SAME_PATH = 256 };
enum { VO_PORTFOLIO = 1, VO_XFA = 2, VO_DYNAMIC_XFA = 4 };

#define VO_MAX_FONTS 4096 // the most that a run's flags can number

extern fz_context *vo_ctx;
// vo_shortcuts turns on those of shortcuts.h. Only a worker sets it, as they are not safe for
// threads, and a host program may use go-fitz from many.
extern int vo_shortcuts;
extern vo_record *vo_records;
extern size_t vo_record_count;
// vo_warnings holds the errors that MuPDF recovered from, one per line.
extern char vo_warnings[2048];

// vo_limits bounds a page: its records, and the pixels of any one image.
typedef struct { size_t records; double pixels; int too_many_records, too_many_pixels; } vo_page_limits;
extern vo_page_limits vo_limits;

const char *vo_start(void);
void vo_set_cjk_font(int ordering, const unsigned char *data, int size);
const char *vo_open(const char *path, const unsigned char *data, size_t size, const char *type, const char *password, fz_document **doc, int *pages, int *locked, int *repaired);
void vo_close(fz_document *doc);
const char *vo_describe(fz_document *doc);
const char *vo_read(fz_document *doc, int number);
// vo_jpeg gives the last picture that vo_read flagged VO_PLAIN_JPEG.
size_t vo_jpeg(unsigned char **data);
// vo_attachment gives the content of the stream with that object number.
const char *vo_attachment(fz_document *doc, int object, unsigned char **data, size_t *size);
// vo_tiff_pixels reads the size of a TIFF's page without decoding it; 0 if it can't.
double vo_tiff_pixels(const unsigned char *data, size_t size, int number);
const char *vo_render(fz_document *doc, int number, fz_matrix ctm, int width, int height, int gray, unsigned char *pixels);

// Writing a PDF. out is the source itself if that is a PDF, and else a new file.
enum { VO_IS_PDF = 1, VO_SIGNED = 2, VO_ENCRYPTED = 4, VO_READ_ONLY = 8 };
const char *vo_begin_pdf(fz_document *doc, const char *password, pdf_document **out, int *flags);
void vo_end_pdf(fz_document *doc, pdf_document *out);
const char *vo_copy_page(fz_document *doc, pdf_document *out, int number);
const char *vo_add_object(pdf_document *out, const char *source, const unsigned char *stream, size_t size, int *number);
// vo_remove_text removes a page's invisible text and, with under_picture, all that is drawn
// before a picture that fills the page. vo_restore_text undoes the last call.
const char *vo_remove_text(pdf_document *out, int number, int under_picture);
const char *vo_restore_text(pdf_document *out, int number);
const char *vo_add_text(pdf_document *out, int number, int font, const unsigned char *text, size_t size);
const char *vo_save_pdf(pdf_document *out, const char *path);

// Between the C files.
// vo_caught clears the exception, and returns its message.
const char *vo_caught(void);
// vo_recording says that a page is being read, and not drawn.
extern int vo_recording;
vo_record *vo_emit(int kind, int flags, uint32_t value, fz_rect r);
void vo_emit_string(const char *s);
void vo_emit_bytes(const void *data, size_t size);
fz_device *vo_new_recorder(void);
void vo_drop_recorder(fz_device *dev);
// vo_record_outline describes a glyph of the font with that number, once for each page.
void vo_record_outline(fz_font *font, int number, const fz_text_item *g);
void vo_forget_outlines(void);
// vo_finish_recorder describes the glyphs that the page has used.
void vo_finish_recorder(fz_device *dev);
void vo_note_glyph(int font, const fz_text_span *span, const fz_text_item *g);
void vo_describe_glyphs(fz_font **fonts, const char *is_math);
void vo_forget_glyphs(void);
void vo_record_comments(fz_page *page);
void vo_record_attachments(fz_document *doc);
size_t vo_load_attachment(fz_document *doc, int object, unsigned char **data);
void vo_forget_attachment(void);
// vo_small_paths counts those that the page has had recorded in full.
extern int vo_small_paths;
int vo_keep_jpeg(fz_image *image, fz_matrix ctm);
void vo_forget_jpeg(void);
void vo_record_path(const fz_path *path, fz_matrix ctm, fz_rect clip, float line_width, int flags, uint32_t color);

#endif
