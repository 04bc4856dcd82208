package engine

import (
	"context"
	"errors"
	"strings"

	"vlmocr/document"
)

// probePDF is one page with one word. MuPDF rebuilds the index that it lacks.
const probePDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 32>> stream
BT /F 12 Tf 9 40 Td (well) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
%%EOF
`

// Check has a MuPDF worker read a small page, as a test of health. It passes no
// stage, so it costs nothing and is in no report.
func (e *Engine) Check(ctx context.Context) error {
	file, err := e.opener.OpenReader(ctx, strings.NewReader(probePDF))
	if err != nil {
		return err
	}
	defer file.Close()
	page := document.NewPage(1)
	if err := file.ReadPage(ctx, page); err != nil {
		return err
	}
	if len(page.Layer.Words) != 1 {
		return errors.New("a MuPDF worker misread the test page")
	}
	return nil
}
