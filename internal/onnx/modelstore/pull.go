package modelstore

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"vlmocr/internal/sys/atomicfile"
)

// Hub is where PaddlePaddle publishes the models.
const Hub = "https://huggingface.co"

// stallTimeout aborts a download that makes no progress. There is no limit on the total time.
const stallTimeout = 2 * time.Minute

var errStalled = errors.New("nothing has arrived for " + stallTimeout.String())

// Pull downloads a model's missing or damaged files, and copies the received bytes to
// progress. A file is renamed into place only after its hash is verified.
func (s Store) Pull(ctx context.Context, hub string, m Model, progress io.Writer) error {
	for _, f := range m.Files {
		if s.verifyFile(m, f) == nil {
			continue
		}
		url := fmt.Sprintf("%s/PaddlePaddle/%s_onnx/resolve/%s/%s", strings.TrimRight(hub, "/"), m.Name, m.Revision, f.Name)
		if err := download(ctx, url, f, s.Path(m, f.Name), progress); err != nil {
			return fmt.Errorf("cannot pull %s: %w; try again, or copy the models from another machine and use --models-dir", m.Name, err)
		}
	}
	return nil
}

func download(ctx context.Context, url string, f File, path string, progress io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := watchdog{time.AfterFunc(stallTimeout, func() { cancel(errStalled) })}
	defer stall.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return save(io.TeeReader(response.Body, io.MultiWriter(stall, progress)), f, path)
}

func save(body io.Reader, f File, path string) error {
	return atomicfile.WriteFrom(path, func(w io.Writer) error {
		hash := sha256.New()
		if _, err := io.Copy(io.MultiWriter(w, hash), io.LimitReader(body, f.Size)); err != nil {
			return err
		}
		if hex.EncodeToString(hash.Sum(nil)) != f.SHA256 {
			return fmt.Errorf("%s does not have the pinned SHA-256", f.Name)
		}
		return nil
	})
}

// watchdog resets its timer on every write.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(stallTimeout)
	return len(p), nil
}
