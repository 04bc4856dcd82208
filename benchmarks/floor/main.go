// Floor measures the lower bound on conversion time. It extracts the structured text of some
// PDFs with MuPDF, including vectors and tags, on one thread, and discards it.
// benchmarks/peers runs it.
//
// It shares no code with vlmocr, so that it measures MuPDF with its default settings. It
// aborts on a damaged file.
package main

/*
#include <stdlib.h>

typedef struct { int flags; float scale, clip[4]; } options;
enum { COLLECT_STRUCTURE = 256, COLLECT_VECTORS = 1024, STORE_BYTES = 256 << 20 };

void *fz_new_context_imp(void *, void *, size_t, const char *);
void fz_register_document_handlers(void *);
void fz_disable_icc(void *);
void *fz_open_document(void *, const char *);
int fz_count_pages(void *, void *);
void *fz_new_stext_page_from_page_number(void *, void *, int, options *);
void fz_drop_stext_page(void *, void *);
void fz_drop_document(void *, void *);

static void extract(const char *path) {
	static void *ctx;
	if (!ctx) {
		ctx = fz_new_context_imp(NULL, NULL, STORE_BYTES, "1.28.0");
		fz_register_document_handlers(ctx);
		fz_disable_icc(ctx);
	}
	options wanted = {COLLECT_STRUCTURE | COLLECT_VECTORS, 1};
	void *doc = fz_open_document(ctx, path);
	for (int page = 0, pages = fz_count_pages(ctx, doc); page < pages; page++)
		fz_drop_stext_page(ctx, fz_new_stext_page_from_page_number(ctx, doc, page, &wanted));
	fz_drop_document(ctx, doc);
}
*/
import "C"

import (
	"os"

	_ "github.com/gen2brain/go-fitz" // links its static MuPDF
)

func main() {
	for _, path := range os.Args[1:] {
		C.extract(C.CString(path))
	}
}
