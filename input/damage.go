package input

import (
	"errors"

	"vlmocr/document"
	"vlmocr/internal/mupdf"
	"vlmocr/internal/sys/problem"
)

var errTruncated = problem.Damaged.Errorf("the file is cut short; fetch or export it again")

// markDamaged degrades a page that still shows something. An empty one is an
// error, so that lost content never passes for a blank page.
func markDamaged(page *document.Page, cause string) error {
	if len(page.Layer.Words)+len(page.Layer.Images) == 0 {
		return problem.Damaged.Errorf("%s", cause)
	}
	page.Degrade(cause)
	return nil
}

func (f *mupdfReader) describePageError(err error) error {
	var refused *mupdf.Error
	switch {
	case !errors.As(err, &refused):
		return f.limits.explain(err)
	case f.noEndMarker:
		return errTruncated
	}
	return problem.Damaged.Errorf("the page is damaged (%s); fetch or export the file again", refused.Message)
}
