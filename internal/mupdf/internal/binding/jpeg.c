// Keeps the JPEG that a page draws, so that a scan can be passed on as it is stored.
#include "binding.h"

static fz_buffer *kept;

void vo_forget_jpeg(void) {
	fz_drop_buffer(vo_ctx, kept);
	kept = NULL;
}

// Anything that the PDF adds to the picture would be lost with the PDF.
static int stands_alone(fz_image *image, fz_compressed_buffer *stored) {
	return stored && stored->params.type == FZ_IMAGE_JPEG && stored->params.u.jpeg.color_transform < 0 &&
		!image->mask && !image->use_colorkey && !image->use_decode &&
		(fz_colorspace_is_gray(vo_ctx, image->colorspace) || fz_colorspace_is_rgb(vo_ctx, image->colorspace));
}

int vo_keep_jpeg(fz_image *image, fz_matrix ctm) {
	fz_compressed_buffer *stored = fz_compressed_image_buffer(vo_ctx, image);
	int upright = ctm.a > 0 && ctm.b == 0 && ctm.c == 0 && ctm.d > 0;
	if (!upright || !stands_alone(image, stored))
		return 0;
	vo_forget_jpeg();
	kept = fz_keep_buffer(vo_ctx, stored->buffer);
	return 1;
}

size_t vo_jpeg(unsigned char **data) { return fz_buffer_storage(vo_ctx, kept, data); }
