package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/problem"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/vlm"
)

// hangTimeout only ends a test that has hung.
const hangTimeout = time.Minute

// testServer is a server on loopback. Every response is validated against openapi.yaml,
// and must name no flag.
type testServer struct {
	*testing.T
	server        *Server
	address, temp string
	// stop begins the shutdown, and ended waits for what Serve returns.
	stop  context.CancelFunc
	ended func() error

	mu  sync.Mutex
	log strings.Builder
}

func start(t *testing.T, opts Options, adjust ...func(*Server)) *testServer {
	t.Helper()
	r := &testServer{T: t, temp: t.TempDir()}
	t.Setenv("TMPDIR", r.temp)
	opts.Queue, opts.Pipeline.Workers = cmp.Or(opts.Queue, DefaultQueue), cmp.Or(opts.Pipeline.Workers, 1)
	opts.Log = func(_ slog.Level, message string, attributes ...any) {
		r.mu.Lock()
		defer r.mu.Unlock()
		fmt.Fprintln(&r.log, message, attributes)
	}
	listener, err := Listen("127.0.0.1:0", opts.Token)
	r.check(err)
	r.server, err = New(opts)
	r.check(err)
	for _, change := range adjust {
		change(r.server)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- r.server.Serve(ctx, listener) }()
	r.address, r.stop, r.ended = listener.Addr().String(), stop, sync.OnceValue(func() error { return <-served })
	t.Cleanup(func() {
		stop()
		_ = r.ended()
		r.check(r.server.Close())
		if left, _ := os.ReadDir(r.temp); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
	return r
}

func (r *testServer) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *testServer) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *testServer) await(what string, condition func() bool) {
	r.Helper()
	for deadline := time.Now().Add(hangTimeout); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("still waiting until %s:\n%s", what, r.logged())
		}
	}
}

// withModel has a loopback model read scans. A token costs 1 and 4 millionths.
func withModel(t *testing.T, behaviour vlmtest.Options) (Options, *vlmtest.Server) {
	model := vlmtest.New(behaviour)
	t.Cleanup(model.Close)
	return Options{Pipeline: engine.Options{DPI: 40, Preprocess: "none", Model: engine.ModelOptions{
		Provider: "openai", BaseURL: model.BaseURL("openai"), LookupKey: func(string) string { return "key" },
		Price: &vlm.Price{Input: 1, Output: 4}, Retries: -1, CacheDir: t.TempDir(),
	}}}, model
}

// withGatedModel answers only once open is called.
func withGatedModel(t *testing.T) (opts Options, asked <-chan struct{}, open func()) {
	arrived, gate := make(chan struct{}, 100), make(chan struct{})
	opts, _ = withModel(t, vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply {
		arrived <- struct{}{}
		<-gate
		return vlmtest.Reply{Text: vlmtest.DefaultText}
	}})
	open = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(open)
	return opts, arrived, open
}

// modelText is in every answer of the model.
const modelText = "The model read this text"

// pdfOf has a page for each text, and a scan for an empty one.
func pdfOf(texts ...string) []byte {
	pdf := pdftest.New()
	for i, text := range texts {
		if text == "" {
			pdf.ScanPage(40, pdftest.Sentences(i, 1)...)
		} else {
			pdf.Page().Lines(72, 200+40*float64(i), text)
		}
	}
	return pdf.Bytes()
}

// form takes each field's name, file name and content.
func form(fields ...[3]string) (body []byte, contentType string) {
	var buffer bytes.Buffer
	w := multipart.NewWriter(&buffer)
	for _, field := range fields {
		part, _ := w.CreateFormFile(field[0], field[1])
		_, _ = io.WriteString(part, field[2])
	}
	_ = w.Close()
	return buffer.Bytes(), w.FormDataContentType()
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// request takes headers in pairs.
func (r *testServer) request(method, target string, body io.Reader, headers ...string) *http.Request {
	req, err := http.NewRequestWithContext(r.Context(), method, "http://"+r.address+target, body)
	r.check(err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	return req
}

func (r *testServer) do(req *http.Request) reply {
	r.Helper()
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		r.Error(err)
		return reply{t: r.T}
	}
	defer resp.Body.Close()
	return r.read(req, resp)
}

func (r *testServer) read(req *http.Request, resp *http.Response) reply {
	r.Helper()
	body, err := io.ReadAll(resp.Body)
	got := reply{r.T, resp.StatusCode, resp.Header, string(body)}
	if err = cmp.Or(err, validateResponse(req, got)); err != nil {
		r.Errorf("%s %s answered %d: %v", req.Method, req.URL.Path, got.status, err)
	}
	isPage := req.Method == http.MethodGet && !strings.HasPrefix(req.URL.Path, "/v1/")
	// A form begins with its boundary, which is no flag.
	if flags := problem.Flags(strings.TrimPrefix(got.body, "--")); len(flags) > 0 && !isPage && !strings.Contains(got.body, "<style>") {
		r.Errorf("%s %s names the flags %q: %.500s", req.Method, req.URL.Path, flags, got.body)
	}
	return got
}

func (r *testServer) get(target string, headers ...string) reply {
	r.Helper()
	return r.do(r.request(http.MethodGet, target, nil, headers...))
}

func (r *testServer) post(query string, body []byte, headers ...string) reply {
	r.Helper()
	return r.do(r.request(http.MethodPost, "/v1/convert?"+query, bytes.NewReader(body), headers...))
}

func (r *testServer) postForm(query string, fields ...[3]string) reply {
	r.Helper()
	body, contentType := form(fields...)
	return r.post(query, body, "Content-Type", contentType)
}

func (r *testServer) postAsync(body []byte) <-chan reply {
	done := make(chan reply, 1)
	go func() { done <- r.post("", body) }()
	return done
}

// begin sends only the headers of a POST with this content length.
func (r *testServer) begin(query string, length int) net.Conn {
	conn, err := net.Dial("tcp", r.address)
	r.check(err)
	r.Cleanup(func() { conn.Close() })
	r.check(conn.SetDeadline(time.Now().Add(hangTimeout)))
	_, err = fmt.Fprintf(conn, "POST /v1/convert?%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", query, length)
	r.check(err)
	return conn
}

func (r *testServer) responseOn(conn net.Conn) reply {
	r.Helper()
	req := r.request(http.MethodPost, "/v1/convert", nil)
	resp, err := http.ReadResponse(bufio.NewReader(conn), req)
	r.check(err)
	defer resp.Body.Close()
	return r.read(req, resp)
}

// metric is 0 for a series that isn't there.
func (r *testServer) metric(series string) float64 {
	for line := range strings.Lines(r.get("/metrics").body) {
		if value, found := strings.CutPrefix(line, series+" "); found {
			n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
			r.check(err)
			return n
		}
	}
	return 0
}

func (r *testServer) uploads() []string {
	paths, _ := filepath.Glob(filepath.Join(r.temp, "*"))
	return paths
}

func (got reply) is(status int, parts ...string) reply {
	got.t.Helper()
	if got.status != status {
		got.t.Errorf("status %d, want %d: %.300s", got.status, status, got.body)
	}
	text := got.body
	if failure := (errorBody{}); json.Unmarshal([]byte(text), &failure) == nil && failure.Error != "" {
		text = failure.Error
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			got.t.Errorf("the response lacks %q: %.500s", part, text)
		}
	}
	return got
}

func (got reply) lacks(part string) reply {
	got.t.Helper()
	if strings.Contains(got.body, part) {
		got.t.Errorf("the response has %q: %.500s", part, got.body)
	}
	return got
}

func (got reply) hasCode(want string) reply {
	got.t.Helper()
	if body := (errorBody{}); json.Unmarshal([]byte(got.body), &body) != nil || body.Code != want {
		got.t.Errorf("the code is not %q: %.500s", want, got.body)
	}
	return got
}

func (got reply) with(header, want string) reply {
	got.t.Helper()
	if value := got.header.Get(header); value != want {
		got.t.Errorf("%s is %q, want %q", header, value, want)
	}
	return got
}
