package modelstore

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const weights = "the weights"

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

var model = Model{"toy", "abc", []File{{Graph, int64(len(weights)), sum(weights)}}}

func serve(t *testing.T, status int, body string) (url string, requests *atomic.Int32) {
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path != "/PaddlePaddle/toy_onnx/resolve/abc/inference.onnx" {
			t.Errorf("asked for %s", r.URL.Path)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestPullFetchesOnlyWhatIsMissingOrDamaged(t *testing.T) {
	store := Store{t.TempDir()}
	hub, requests := serve(t, http.StatusOK, weights)
	var progress bytes.Buffer
	pull := func(before error, wantRequests int32) {
		t.Helper()
		if err := store.Verify(model); !errors.Is(err, before) {
			t.Fatalf("before: %v, want %v", err, before)
		}
		if err := errors.Join(store.Pull(t.Context(), hub, model, &progress), store.Verify(model)); err != nil || requests.Load() != wantRequests {
			t.Fatalf("%v after %d requests", err, requests.Load())
		}
	}
	pull(ErrMissing, 1)
	pull(nil, 1)
	_ = os.WriteFile(store.Path(model, Graph), []byte("the weighty"), 0o600)
	pull(ErrDamaged, 2)
	if progress.String() != weights+weights {
		t.Errorf("progress saw %q", &progress)
	}
}

func TestFailedDownloadLeavesNoFile(t *testing.T) {
	for body, status := range map[string]int{"the wei": 200, "other bytes, and more": 200, weights: 403} {
		store := Store{t.TempDir()}
		hub, _ := serve(t, status, body)
		err := store.Pull(t.Context(), hub, model, io.Discard)
		if left, _ := filepath.Glob(filepath.Join(store.Dir, "*", "*")); err == nil || !strings.Contains(err.Error(), "--models-dir") || len(left) > 0 {
			t.Errorf("%q: %v, leaving %v", body, err, left)
		}
	}
}

func TestChecksumFileAllowsACustomModel(t *testing.T) {
	store := Store{t.TempDir()}
	path := store.Path(model, Graph)
	_ = os.Mkdir(filepath.Dir(path), 0o700)
	_ = os.WriteFile(path+checksumSuffix, []byte(sum("tuned")+"  inference.onnx\n"), 0o600)
	for content, want := range map[string]error{"tuned": nil, "tunes": ErrDamaged} {
		_ = os.WriteFile(path, []byte(content), 0o600)
		if err := store.Verify(model); !errors.Is(err, want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func TestLanguagesPickTheRecognizer(t *testing.T) {
	for codes, want := range map[string]string{
		"": "PP-OCRv6_tiny_rec", "de zh": "PP-OCRv6_tiny_rec", "ja": "the tiny tier has no kana", "en ko": "korean_", "fa": "arabic_", "rus uk": "cyrillic_", "el": "el_",
		"hi": "devanagari_", "th": "th_", "ta": "ta_", "te": "te_",
		"ko ru": "no PP-OCR recogniser reads both", "zh ar": "no PP-OCR recogniser reads both", "he": "PP-OCR has no", "klingon": "PP-OCR has no",
	} {
		_, recognizer, err := ForOCR("tiny", strings.Fields(codes))
		if got := recognizer.Name; !strings.HasPrefix(got, want) && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%q: %s, %v", codes, got, err)
		}
	}
}

func TestEveryModelIsPinned(t *testing.T) {
	for _, m := range All() {
		for _, f := range m.Files {
			if len(m.Revision) != 40 || len(f.SHA256) != 64 || f.Size <= 0 || strings.HasSuffix(m.Name, "_rec") != (len(m.Files) == 2) {
				t.Errorf("%+v", m)
			}
		}
	}
}
