// Shortcuts for loading fonts. Files from one producer embed the same font programs and
// character maps, which MuPDF would decode again for each file.
#include <string.h>

#include "shortcuts.h"

fz_buffer *__real_pdf_load_stream(fz_context *, pdf_obj *);
pdf_cmap *__real_pdf_load_embedded_cmap(fz_context *, pdf_document *, pdf_obj *);
void __real_pdf_load_to_unicode(fz_context *, pdf_document *, pdf_font_desc *, const char **, char *, pdf_obj *);

// Enough for the fonts of some dozens of files, and small beside a worker's other memory.
#define MAX_ENTRIES 256
#define MAX_BYTES (8 << 20)

// An entry is found by its stream's compressed bytes, and has either a font or a map.
typedef struct { fz_buffer *compressed, *font; pdf_cmap *map; size_t compressed_bytes, bytes; } entry;

// The entries are in order of use, the most recent first.
static entry entries[MAX_ENTRIES];
static int entry_count;
static size_t total_bytes;

static size_t length(fz_buffer *buffer) { return fz_buffer_storage(vo_ctx, buffer, NULL); }

static unsigned char *data(fz_buffer *buffer) {
	unsigned char *start;
	fz_buffer_storage(vo_ctx, buffer, &start);
	return start;
}

static entry *move_to_front(entry e, int from) {
	memmove(entries + 1, entries, from * sizeof e);
	entries[0] = e;
	return entries;
}

static entry *find(fz_buffer *compressed, int is_map) {
	size_t size = length(compressed);
	for (int i = 0; i < entry_count; i++)
		if (entries[i].compressed_bytes == size && (entries[i].map != NULL) == is_map && !memcmp(data(entries[i].compressed), data(compressed), size))
			return move_to_front(entries[i], i);
	return NULL;
}

// add leaves out what may be damaged, so that MuPDF warns about it in every file.
static void add(fz_buffer *compressed, fz_buffer *font, pdf_cmap *map) {
	size_t bytes = length(compressed) + (map ? pdf_cmap_size(vo_ctx, map) : length(font));
	if (*vo_warnings || bytes > MAX_BYTES / 2)
		return;
	while (entry_count == MAX_ENTRIES || total_bytes + bytes > MAX_BYTES) {
		entry *oldest = &entries[--entry_count];
		total_bytes -= oldest->bytes;
		fz_drop_buffer(vo_ctx, oldest->compressed);
		fz_drop_buffer(vo_ctx, oldest->font);
		pdf_drop_cmap(vo_ctx, oldest->map);
	}
	total_bytes += bytes;
	move_to_front((entry){fz_keep_buffer(vo_ctx, compressed), fz_keep_buffer(vo_ctx, font), pdf_keep_cmap(vo_ctx, map), length(compressed), bytes}, entry_count++);
}

static pdf_obj *get(pdf_obj *dict, const char *key) { return pdf_dict_gets(vo_ctx, dict, key); }

// load_compressed returns NULL if anything but those bytes decides what the stream means.
static fz_buffer *load_compressed(pdf_obj *stream) {
	if (strcmp(pdf_to_name(vo_ctx, get(stream, "Filter")), "FlateDecode") || get(stream, "DecodeParms") || get(stream, "DP") ||
		get(stream, "UseCMap") || get(stream, "WMode"))
		return NULL;
	fz_buffer *volatile compressed = NULL;
	fz_try(vo_ctx) compressed = pdf_load_raw_stream(vo_ctx, stream);
	fz_catch(vo_ctx) fz_ignore_error(vo_ctx); // MuPDF will meet it again
	return compressed;
}

// Type 1 and TrueType programs have a Length1, and the others a subtype.
static int is_font_program(pdf_obj *stream) {
	const char *subtype = pdf_to_name(vo_ctx, get(stream, "Subtype"));
	return get(stream, "Length1") || !strcmp(subtype, "Type1C") || !strcmp(subtype, "CIDFontType0C") || !strcmp(subtype, "OpenType");
}

fz_buffer *__wrap_pdf_load_stream(fz_context *ctx, pdf_obj *stream) {
	fz_buffer *compressed = vo_shortcuts && vo_recording && is_font_program(stream) ? load_compressed(stream) : NULL;
	if (!compressed)
		return __real_pdf_load_stream(ctx, stream);
	entry *known = find(compressed, 0);
	fz_buffer *volatile font = known ? fz_keep_buffer(ctx, known->font) : NULL;
	fz_try(ctx) {
		if (!known)
			add(compressed, font = __real_pdf_load_stream(ctx, stream), NULL);
	} fz_catch(ctx) {}
	fz_drop_buffer(ctx, compressed);
	if (!font)
		fz_rethrow(ctx);
	return font;
}

pdf_cmap *__wrap_pdf_load_embedded_cmap(fz_context *ctx, pdf_document *doc, pdf_obj *stream) {
	fz_buffer *compressed = vo_shortcuts && vo_recording ? load_compressed(stream) : NULL;
	if (!compressed)
		return __real_pdf_load_embedded_cmap(ctx, doc, stream);
	entry *known = find(compressed, 1);
	pdf_cmap *volatile map = known ? pdf_keep_cmap(ctx, known->map) : NULL;
	fz_try(ctx) {
		if (!known)
			add(compressed, NULL, map = __real_pdf_load_embedded_cmap(ctx, doc, stream));
	} fz_catch(ctx) {}
	fz_drop_buffer(ctx, compressed);
	if (!map)
		fz_rethrow(ctx);
	return map;
}

static int is_identity(const pdf_cmap *map) {
	return map && !map->parent && map->range_count == 1 && !map->wide_count && !map->multiple_count && !map->ranges->low && !map->ranges->out &&
		(map->ranges->high == UINT8_MAX || map->ranges->high == UINT16_MAX);
}

// MuPDF translates a ToUnicode map from codes to glyphs, with a search for each of up to
// 65,536 codes. In most fonts a code is its glyph's number, and the map can be used as it is.
void __wrap_pdf_load_to_unicode(fz_context *ctx, pdf_document *doc, pdf_font_desc *font, const char **names, char *collection, pdf_obj *stream) {
	if (vo_shortcuts && is_identity(font->encoding) && pdf_is_stream(ctx, stream)) {
		font->to_unicode = __wrap_pdf_load_embedded_cmap(ctx, doc, stream);
		font->size += pdf_cmap_size(ctx, font->to_unicode);
		collection = NULL, stream = NULL;
	}
	__real_pdf_load_to_unicode(ctx, doc, font, names, collection, stream);
}
