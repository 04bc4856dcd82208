package input

import (
	"errors"
	"fmt"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/mupdf"
)

var errCutShort = errors.New("the file is cut short; fetch or export it again")

// lossPhrases are how MuPDF words the faults after which it draws less than the
// page holds. Its many other complaints are about flaws that it makes good.
var lossPhrases = []string{
	"zlib error", "read error", "premature end of data in flate", "too many syntax errors",
	"content stream is not a stream", "cannot find XObject", "cannot load object", "cannot parse page tree",
	"non-page object in page tree", "cannot load image", "cannot decode",
}

func lostContent(complaints []string) bool {
	for _, complaint := range complaints {
		for _, phrase := range lossPhrases {
			if strings.Contains(complaint, phrase) {
				return true
			}
		}
	}
	return false
}

// markDamaged degrades a page that still shows something. An empty one is an
// error, so that lost content never passes for a blank page.
func markDamaged(page *document.Page, cause string) error {
	if len(page.Layer.Words)+len(page.Layer.Images) == 0 {
		return errors.New(cause)
	}
	page.Degrade(cause)
	return nil
}

func (f *File) describePageError(err error) error {
	var refused *mupdf.Error
	switch {
	case !errors.As(err, &refused):
		return f.limits.explain(err)
	case f.noEndMark:
		return errCutShort
	}
	return fmt.Errorf("the page is damaged (%s); fetch or export the file again", refused.Message)
}
