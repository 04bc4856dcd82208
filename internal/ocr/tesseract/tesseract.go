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
	// timeLimit ends a run on noise, which Tesseract can take hours over.
	timeLimit = 5 * time.Minute
	// maxSide is the most that Tesseract takes.
	maxSide = math.MaxInt16
	// minLetter and goodLetter are letter sizes in pixels: under the first, Tesseract
	// reads better once the picture is blown up to the second.
	minLetter, goodLetter = 14, 20
	maxPixels             = 64 << 20
	// uprightScore is more than a page that lies the wrong way up gets.
	uprightScore = 0.65
)

// What [Open] may miss.
var (
	ErrNotInstalled = errors.New("there is no tesseract on PATH; install Tesseract")
	ErrNoLanguage   = errors.New("tesseract has no data")
)

// Engine is an [ocr.Engine].
type Engine struct {
	program, version, languages string
	anyWayUp                    bool
}

// Open finds the program on PATH, and checks that it has the languages, which are
// BCP 47 codes or Tesseract's own. anyWayUp tries a doubtful picture turned, too.
func Open(codes []string, anyWayUp bool) (*Engine, error) {
	program, err := exec.LookPath("tesseract")
	if err != nil {
		return nil, ErrNotInstalled
	}
	e := &Engine{program: program, anyWayUp: anyWayUp}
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
			code = dataName(code)
		}
		if !slices.Contains(installed, code) {
			return nil, fmt.Errorf("%w for %s; install it, as with apt-get install tesseract-ocr-%s", ErrNoLanguage, code, strings.ReplaceAll(code, "_", "-"))
		}
		names = append(names, code)
	}
	e.languages = strings.Join(names, "+")
	return e, nil
}

func dataName(code string) string {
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

// Name has the version in it.
func (e *Engine) Name() string { return strings.TrimSpace(e.version) }

// Close does nothing, as each picture has a process of its own.
func (e *Engine) Close() {}

// Read finds and reads every line.
func (e *Engine) Read(ctx context.Context, img raster.Plane) (best []ocr.Line, err error) {
	err = cpulimit.Do(ctx, func(ctx context.Context) error {
		defer profiling.Span(ctx, "tesseract")()
		zoom := 1.0
		if size := raster.LetterSize(raster.Marks(img)); size > 0 && size < minLetter {
			zoom = min(goodLetter/float64(size), math.Sqrt(maxPixels/float64(img.Width*img.Height)))
		}
		zoom = min(zoom, maxSide/float64(max(img.Width, img.Height)))
		for _, turn := range []document.Turn{0, 2, 1, 3} {
			lines, err := e.readTurned(ctx, img, turn, zoom)
			if err != nil {
				return err
			}
			if turn == 0 || ocr.MeanScore(lines) >= uprightScore {
				best = lines
			}
			if !e.anyWayUp || len(best) == 0 || ocr.MeanScore(best) >= uprightScore {
				break
			}
		}
		return nil
	})
	return best, err
}

func (e *Engine) readTurned(ctx context.Context, img raster.Plane, turn document.Turn, zoom float64) ([]ocr.Line, error) {
	view := document.View{
		Region: document.Box{X1: float64(img.Width), Y1: float64(img.Height)}, Turn: turn,
		Width: max(1, int(float64(img.Width)*zoom)), Height: max(1, int(float64(img.Height)*zoom)),
	}
	if turn%2 == 1 {
		view.Width, view.Height = view.Height, view.Width
	}
	shown := img
	if turn != 0 || zoom != 1 {
		shown = raster.NewPlane(view.Width, view.Height, 1)
		raster.Warp(shown, img, raster.OfView(view), math.MaxUint8)
	}
	pgm := fmt.Appendf(nil, "P5 %d %d 255\n", shown.Width, shown.Height)
	for y := range shown.Height {
		pgm = append(pgm, shown.Row(y)...)
	}
	// The variable does what the "tsv" config file does, which some installations lack.
	table, err := e.run(ctx, pgm, "stdin", "stdout", "-l", e.languages, "--psm", "3", "-c", "tessedit_create_tsv=1")
	lines, back := parseTable(table), raster.OfView(view).Inverse()
	for i, l := range lines {
		lines[i].Turn = (l.Turn + turn) % 4
		for j, w := range l.Words {
			l.Words[j].Box = back.Box(w.Box)
		}
	}
	return lines, err
}

func (e *Engine) run(ctx context.Context, stdin []byte, args ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	cmd := exec.CommandContext(limited, e.program, args...)
	// Pages run side by side already, and Tesseract's own threads then only spin.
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
		return "", fmt.Errorf("tesseract took more than %v; try --ocr-engine ppocr", timeLimit)
	}
	cause := strings.TrimSpace(stderr.String())
	cause = cause[strings.LastIndexByte(cause, '\n')+1:]
	return "", fmt.Errorf("tesseract failed (%s); install it again, or use --ocr-engine ppocr", strings.TrimSuffix(err.Error()+": "+cause, ": "))
}
