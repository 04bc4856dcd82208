// Package tesseract is the OCR engine that runs the tesseract program. Start with [Open].
package tesseract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/ocr"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
)

const (
	// timeout stops a run on a noisy image, which can take Tesseract hours.
	timeout = 5 * time.Minute
	// maxSide is the largest image dimension that Tesseract accepts.
	maxSide = math.MaxInt16
	// Letter sizes in pixels. Below minLetterSize, Tesseract is more accurate if the image is
	// upscaled to targetLetterSize.
	minLetterSize, targetLetterSize = 14, 20
	maxPixels                       = 64 << 20
	// minUprightScore is higher than the score of a sideways or upside-down page.
	minUprightScore = 0.65
)

// Errors that [Open] returns.
var (
	ErrNotInstalled = errors.New("there is no tesseract on PATH; install Tesseract, and add its folder to PATH")
	ErrNoLanguage   = errors.New("tesseract has no data")
)

// Engine is an [ocr.Engine].
type Engine struct {
	program, version, languages string
	autoRotate                  bool
}

// Open finds the program on PATH, and checks that it has data for the languages, given as BCP
// 47 codes or Tesseract's own. With autoRotate, an image that scores low is retried in the
// other orientations.
func Open(codes []string, autoRotate bool) (*Engine, error) {
	program, err := exec.LookPath("tesseract")
	if err != nil {
		return nil, ErrNotInstalled
	}
	e := &Engine{program: program, autoRotate: autoRotate}
	version, err := e.run(context.Background(), nil, "--version")
	if err != nil {
		return nil, err
	}
	e.version, _, _ = strings.Cut(version, "\n")
	listing, err := e.run(context.Background(), nil, "--list-langs")
	if err != nil {
		return nil, err
	}
	installed := strings.Split(listing, "\n")
	if len(codes) == 0 {
		codes = []string{"eng"}
	}
	var names []string
	for _, code := range codes {
		if !slices.Contains(installed, code) {
			code = traineddataName(code)
		}
		if !slices.Contains(installed, code) {
			return nil, fmt.Errorf("%w for %s; put %s.traineddata in its tessdata folder, or on Debian install tesseract-ocr-%s", ErrNoLanguage, code, code, strings.ReplaceAll(code, "_", "-"))
		}
		names = append(names, code)
	}
	e.languages = strings.Join(names, "+")
	return e, nil
}

func traineddataName(code string) string {
	tag, err := language.Parse(code)
	if err != nil {
		return code
	}
	base, _ := tag.Base()
	switch script, _ := tag.Script(); {
	case script.String() == "Hans":
		return "chi_sim"
	case script.String() == "Hant":
		return "chi_tra"
	case base.String() == "nb":
		return "nor"
	}
	return base.ISO3()
}

// Name includes the version.
func (e *Engine) Name() string { return strings.TrimSpace(e.version) }

// Close does nothing, because each image is read by a new process.
func (e *Engine) Close() {}

// Read detects and recognizes every line.
func (e *Engine) Read(ctx context.Context, img raster.Plane) (best []ocr.Line, err error) {
	err = cpulimit.Do(ctx, func(ctx context.Context) error {
		defer profiling.Span(ctx, "tesseract")()
		scale := 1.0
		if size := raster.LetterSize(raster.Components(img)); size > 0 && size < minLetterSize {
			scale = min(targetLetterSize/float64(size), math.Sqrt(maxPixels/float64(img.Width*img.Height)))
		}
		scale = min(scale, maxSide/float64(max(img.Width, img.Height)))
		for _, turn := range []document.Turn{0, 2, 1, 3} {
			lines, err := e.readRotated(ctx, img, turn, scale)
			if err != nil {
				return err
			}
			if turn == 0 || ocr.MeanScore(lines) >= minUprightScore {
				best = lines
			}
			if !e.autoRotate || len(best) == 0 || ocr.MeanScore(best) >= minUprightScore {
				break
			}
		}
		return nil
	})
	return best, err
}

func (e *Engine) readRotated(ctx context.Context, img raster.Plane, turn document.Turn, scale float64) ([]ocr.Line, error) {
	view := document.View{
		Region: document.Box{X1: float64(img.Width), Y1: float64(img.Height)}, Turn: turn,
		Width: max(1, int(float64(img.Width)*scale)), Height: max(1, int(float64(img.Height)*scale)),
	}
	if turn%2 == 1 {
		view.Width, view.Height = view.Height, view.Width
	}
	input := img
	if turn != 0 || scale != 1 {
		input = raster.NewPlane(view.Width, view.Height, 1)
		raster.Warp(input, img, raster.OfView(view), math.MaxUint8)
	}
	pgm := fmt.Appendf(nil, "P5 %d %d 255\n", input.Width, input.Height)
	for y := range input.Height {
		pgm = append(pgm, input.Row(y)...)
	}
	// The variable does what the "tsv" config file does, which some installations lack.
	tsv, err := e.run(ctx, pgm, "stdin", "stdout", "-l", e.languages, "--psm", "3", "-c", "tessedit_create_tsv=1")
	lines, toImage := parseTSV(tsv), raster.OfView(view).Inverse()
	for i, l := range lines {
		lines[i].Turn = (l.Turn + turn) % 4
		for j, w := range l.Words {
			l.Words[j].Box = toImage.Box(w.Box)
		}
	}
	return lines, err
}

func (e *Engine) run(ctx context.Context, stdin []byte, args ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(limited, e.program, args...)
	// Pages already run in parallel, so Tesseract's own threads would only busy-wait.
	cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case limited.Err() != nil:
		return "", fmt.Errorf("tesseract took more than %v; try --ocr-engine ppocr", timeout)
	}
	cause := strings.TrimSpace(stderr.String())
	cause = cause[strings.LastIndexByte(cause, '\n')+1:]
	return "", fmt.Errorf("tesseract failed (%s); install it again, or use --ocr-engine ppocr", strings.TrimSuffix(err.Error()+": "+cause, ": "))
}
