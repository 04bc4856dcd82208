//go:build integration

package integration

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

// builtCommand is vlmocr as it is shipped, with none of the developer's settings, keys
// or OCR engines, and a loopback model.
type builtCommand struct {
	path, temp string
	env, flags []string
}

func buildCommand(t testing.TB, model *vlmtest.Server) builtCommand {
	t.Cleanup(model.Close)
	c := builtCommand{path: filepath.Join(t.TempDir(), "vlmocr"), temp: t.TempDir()}
	if out, err := exec.Command("go", "build", "-o", c.path, "../cmd/vlmocr").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	c.env = []string{"HOME=" + t.TempDir(), "TMPDIR=" + c.temp, "OPENAI_API_KEY=key"}
	c.flags = []string{"--provider", "openai", "--base-url", model.BaseURL("openai"), "--price", "1,4", "--workers", "2", "--no-cache"}
	return c
}

func (c builtCommand) command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.path, slices.Concat(args[:1], c.flags, args[1:])...)
	cmd.Env = c.env
	return cmd
}

func writeFile(t testing.TB, folder, name string, data []byte) string {
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type serverProcess struct {
	*exec.Cmd
	url string
	// draining is closed when the server says that it is shutting down.
	draining chan struct{}
	// wait gives the log, once the process has ended.
	wait func() (string, error)
}

func (c builtCommand) serve(t testing.TB, flags ...string) serverProcess {
	s := serverProcess{Cmd: c.command(append([]string{"serve", "--listen", "127.0.0.1:0", "--log-format", "json"}, flags...)...), draining: make(chan struct{})}
	stderr, _ := s.StderrPipe()
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
	lines, logged := bufio.NewScanner(stderr), make(chan string, 1)
	lines.Scan()
	first := lines.Text()
	go func() {
		var log strings.Builder
		for lines.Scan() {
			if log.WriteString(lines.Text() + "\n"); strings.Contains(lines.Text(), "shutting down, once") {
				close(s.draining)
			}
		}
		logged <- log.String()
	}()
	s.wait = sync.OnceValues(func() (string, error) { return <-logged, s.Wait() })
	t.Cleanup(func() {
		_ = s.Process.Kill()
		_, _ = s.wait()
	})
	var listening struct{ Address string }
	if json.Unmarshal([]byte(first), &listening) != nil || listening.Address == "" {
		t.Fatalf("the server said: %s", first)
	}
	s.url = "http://" + listening.Address
	return s
}

type httpResponse struct {
	status int
	header http.Header
	body   string
}

// post sends a form if the document has a name, and otherwise the document alone.
func (s serverProcess) post(client *http.Client, query, name string, document []byte) (httpResponse, error) {
	contentType := "application/octet-stream"
	if name != "" {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		part, _ := form.CreateFormFile("file", name)
		_, _ = part.Write(document)
		_ = form.Close()
		document, contentType = body.Bytes(), form.FormDataContentType()
	}
	resp, err := client.Post(s.url+"/v1/convert?"+query, contentType, bytes.NewReader(document))
	if err != nil {
		return httpResponse{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return httpResponse{resp.StatusCode, resp.Header, string(body)}, err
}

func TestServeDrainsOnSIGTERM(t *testing.T) {
	asked, answer := make(chan struct{}, 1), make(chan struct{}, 1)
	built := buildCommand(t, vlmtest.New(vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply {
		asked <- struct{}{}
		<-answer
		return vlmtest.Reply{Text: vlmtest.DefaultText}
	}}))
	defer close(answer)
	pdf := pdftest.New()
	pdf.ScanPage(100, vlmtest.DefaultText)
	scan := pdf.Bytes()
	for _, test := range []struct {
		drain        string
		status, exit int
	}{{"5m", http.StatusOK, 0}, {"1ms", http.StatusServiceUnavailable, 130}} {
		s := built.serve(t, "--drain-timeout", test.drain)
		go func() {
			<-asked
			_ = s.Process.Signal(syscall.SIGTERM)
			if <-s.draining; test.exit == 0 {
				answer <- struct{}{}
			}
		}()
		got, err := s.post(http.DefaultClient, "", "", scan)
		if err != nil || got.status != test.status {
			t.Fatalf("with %s to drain: %+v, %v", test.drain, got, err)
		}
		log, _ := s.wait()
		left, _ := os.ReadDir(built.temp)
		if s.ProcessState.ExitCode() != test.exit || len(left) > 0 || !strings.Contains(log, `"cost_usd"`) {
			t.Errorf("with %s to drain: %v, leaving %v:\n%s", test.drain, s.ProcessState, left, log)
		}
	}
}
