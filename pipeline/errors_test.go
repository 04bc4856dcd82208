package pipeline_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/input"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/pipeline"
)

func TestErrorsHaveAKindAndNameOptions(t *testing.T) {
	const locked = "../cmd/vlmocr/testdata/locked.pdf"
	write := func(content string) string {
		path := filepath.Join(t.TempDir(), "file.pdf")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for _, test := range []struct {
		path   string
		opts   pipeline.Options
		kind   error
		fields []string
	}{
		{locked, pipeline.Options{}, input.ErrLocked, []string{"Password"}},
		{locked, pipeline.Options{Password: "guess"}, input.ErrWrongPassword, []string{"Password"}},
		{locked, pipeline.Options{Limits: input.Limits{FileBytes: 9}}, input.ErrLimit, []string{"Limits.FileBytes"}},
		{book(t, 2), pipeline.Options{Limits: input.Limits{Pages: 1}}, input.ErrLimit, []string{"Limits.Pages", "Pages"}},
		{write("%PDF-1.4\n1 0 obj"), pipeline.Options{}, input.ErrDamaged, nil},
		{write("\x00\x01\x02"), pipeline.Options{}, input.ErrUnsupported, nil},
	} {
		_, err := newTextPipeline(t, test.opts).Convert(t.Context(), test.path)
		if !errors.Is(err, test.kind) || strings.Contains(err.Error(), "--") {
			t.Errorf("got %q, want %q and no flag", err, test.kind)
		}
		got := &pipeline.OptionError{}
		if errors.As(err, &got); !slices.Equal(got.Fields, test.fields) || test.fields != nil && !strings.Contains(err.Error(), "Options."+test.fields[0]) {
			t.Errorf("%q names %q, want %q", err, got.Fields, test.fields)
		}
	}
}

func TestPageCauseNamesOptions(t *testing.T) {
	pdf := pdftest.New()
	pdf.ScanPage(100, prose...)
	if cause := convertPDF(t, pdf).Pages[0].Cause; !strings.Contains(cause, "Options.Recognizer text") {
		t.Errorf("the cause is %q", cause)
	}
}
