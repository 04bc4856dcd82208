package stages

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/output"
)

// Output saves each page's figures and releases its pixels. At the end it assembles the
// document and writes it.
func Output(writer output.Writer) Finisher {
	return outputStage{step{"output", writer.SavePage}, writer}
}

type outputStage struct {
	step
	writer output.Writer
}

func (s outputStage) Finish(ctx context.Context, doc *document.Document) error {
	return cpulimit.Do(ctx, func(context.Context) error {
		output.Assemble(doc)
		return s.writer.Write(doc)
	})
}
