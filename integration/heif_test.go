//go:build integration

package integration

import (
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/internal/testutil/pdftest"
)

func TestHEIF(t *testing.T) {
	for _, program := range []string{"heif-enc", "tesseract"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("there is no %s on PATH; make test-integration installs it where it can", program)
		}
	}
	temp := t.TempDir()
	h, lines := newOCRHarness(t, "TMPDIR="+temp), pdftest.Sentences(5, 2)
	encode := func(h ocrHarness, name string, lines ...string) string {
		path := filepath.Join(h.TempDir(), name)
		args := []string{"-o", path}
		if strings.HasSuffix(name, ".avif") {
			args = append(args, "--avif", "-p", "speed=9")
		}
		for _, line := range lines {
			args = append(args, h.writePNG(pdftest.Scan(150, line).SubImage(image.Rect(0, 0, 1200, 320))))
		}
		if out, err := exec.Command("heif-enc", args...).CombinedOutput(); err != nil {
			h.Skipf("this heif-enc can't write %s: %v\n%s", name, err, out)
		}
		return path
	}
	h.test("HEIC", func(h ocrHarness) { h.wantInOrder(lines[:1], encode(h, "photo.heic", lines[0])) })
	h.test("AVIF", func(h ocrHarness) { h.wantInOrder(lines[:1], encode(h, "photo.avif", lines[0])) })
	h.test("each of several pictures is a page", func(h ocrHarness) { h.wantInOrder(lines, encode(h, "burst.heic", lines...)) })
	h.test("errors have a remedy", func(h ocrHarness) {
		path := encode(h, "photo.heic", lines[0])
		bare := ocrHarness{h.T, h.command, append([]string{"HOME=" + h.TempDir()}, "PATH=", "TMPDIR="+temp)}
		if _, stderr := bare.run(1, "convert", path); !strings.Contains(stderr, "install its heif-dec") {
			h.Error(stderr)
		}
		_ = os.Truncate(path, 300)
		if _, stderr := h.run(1, "convert", path); !strings.Contains(stderr, "is damaged") {
			h.Error(stderr)
		}
	})
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
}
