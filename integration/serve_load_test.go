//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"vlmocr/internal/sys/problem"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/output"
)

const (
	loadClients, loadDocuments = 32, 2000
	// loadQueue is below loadClients, so that some are rejected and retry.
	loadQueue       = 24
	loadUploadBytes = 1 << 20
)

// loadCase is a request, with what vlmocr convert makes of the same file.
type loadCase struct {
	query, name string
	document    []byte
	status      int
	// want is the whole body of a 200, and otherwise a part of the error.
	want string
}

// loadFiles are all different, so that a response to the wrong client is noticed.
func loadFiles() map[string][]byte {
	files := map[string][]byte{"empty.pdf": nil, "notes.pdf": []byte("only some notes"), "error.pdf": []byte("<html>Not found</html>")}
	for n := range 30 {
		pdf := pdftest.New()
		for page := range 1 + n%10 {
			if n%5 == 4 && page == 1 {
				pdf.ScanPage(30, pdftest.Sentences(n, 1)...)
				continue
			}
			pdf.Page().Text(pdftest.Bold, 16, 72, 120, fmt.Sprintf("Report %d, part %d", n, page)).Lines(72, 160, pdftest.Sentences(100*n+page, 25)...).
				Grid(500, []float64{72, 200, 330}, []string{"Item", "Count"}, []string{"Ropes", strconv.Itoa(n)}, []string{"Sails", strconv.Itoa(page)})
		}
		whole := pdf.Bytes()
		files[fmt.Sprintf("report-%d.pdf", n)] = whole
		switch n % 6 {
		case 0:
			files[fmt.Sprintf("stub-%d.pdf", n)] = whole[:60+n]
		case 3:
			files[fmt.Sprintf("cut-%d.pdf", n)] = whole[:len(whole)*9/10]
		}
	}
	var scan bytes.Buffer
	_ = png.Encode(&scan, pdftest.Scan(30, pdftest.Sentences(7, 1)...))
	files["scan.png"], files["half.png"] = scan.Bytes(), scan.Bytes()[:30]
	return files
}

func loadCases(t testing.TB, built builtCommand) []loadCase {
	cases := []loadCase{
		{"", "", make([]byte, 2*loadUploadBytes), http.StatusRequestEntityTooLarge, "larger than"},
		{"format=docx", "", []byte("%PDF-"), http.StatusBadRequest, "no format"},
	}
	files, folder := loadFiles(), t.TempDir()
	for i, name := range slices.Sorted(maps.Keys(files)) {
		path := writeFile(t, folder, name, files[name])
		format, pages := string(output.Formats()[i%len(output.Formats())]), []string{"1-", "1-", "1,3-4"}[i%3]
		var stdout, stderr strings.Builder
		convert := built.command("convert", path, "--format", format, "--pages", pages, "--log-format", "json", "--quiet")
		convert.Stdout, convert.Stderr = &stdout, &stderr
		_ = convert.Run()
		c := loadCase{"format=" + format + "&pages=" + pages, name, files[name], http.StatusOK, stdout.String()}
		if convert.ProcessState.ExitCode() == 1 {
			var said struct{ Error, Cause string }
			_ = json.NewDecoder(strings.NewReader(stderr.String())).Decode(&said)
			c.status, c.want = http.StatusUnprocessableEntity, problem.ForClient(said.Error+said.Cause)
		} else if format == string(output.Markdown) {
			c.name = "" // which Markdown doesn't show
		}
		if c.want == "" {
			t.Fatalf("%s: %v: %s", name, convert.ProcessState, &stderr)
		}
		cases = append(cases, c)
	}
	return cases
}

func startLoadServer(t testing.TB) (builtCommand, serverProcess, []loadCase) {
	built := buildCommand(t, vlmtest.New(vlmtest.Options{Delay: 50 * time.Millisecond, Reply: func(r vlmtest.Request) vlmtest.Reply {
		return vlmtest.Reply{Text: fmt.Sprintf("The picture of this page takes %d bytes.", len(r.Images[0].Data))}
	}}))
	return built, built.serve(t, "--queue", strconv.Itoa(loadQueue), "--file-size-limit", strconv.Itoa(loadUploadBytes)), loadCases(t, built)
}

// load sends loadDocuments from loadClients at once, checks each answer, and counts them by status.
func (s serverProcess) load(t testing.TB, cases []loadCase) map[int]int {
	var (
		clients sync.WaitGroup
		sent    atomic.Int64
		mu      sync.Mutex
		counts  = map[int]int{}
	)
	send := func(client *http.Client, c loadCase) (retryAfter int) {
		got, err := s.post(client, c.query, c.name, c.document)
		mu.Lock()
		counts[got.status]++
		mu.Unlock()
		if retryAfter, _ = strconv.Atoi(got.header.Get("Retry-After")); got.status == http.StatusTooManyRequests && retryAfter > 0 {
			return retryAfter
		}
		if err != nil || got.status != c.status || got.body != c.want && (c.status == http.StatusOK || !strings.Contains(got.body, c.want)) {
			t.Errorf("%s?%s: %v: got %d %.200q, want %d %.200q", c.name, c.query, err, got.status, got.body, c.status, c.want)
		}
		return 0
	}
	for range loadClients {
		clients.Go(func() {
			client := &http.Client{Transport: &http.Transport{}}
			defer client.CloseIdleConnections()
			for n := int(sent.Add(1)); n <= loadDocuments && !t.Failed(); n = int(sent.Add(1)) {
				for wait := send(client, cases[n%len(cases)]); wait > 0; wait = send(client, cases[n%len(cases)]) {
					time.Sleep(time.Duration(wait) * time.Second)
				}
			}
		})
	}
	clients.Wait()
	return counts
}

func TestServeAnswersManyClientsAsConvertDoes(t *testing.T) {
	built, s, cases := startLoadServer(t)
	counts := s.load(t, cases)
	t.Logf("answers by status: %v", counts)
	for _, status := range []int{http.StatusOK, http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity} {
		if counts[status] == 0 {
			t.Errorf("no answer was a %d", status)
		}
	}
	if left, _ := os.ReadDir(built.temp); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
}

// BenchmarkServe takes the test's load as one round, and logs the memory after each.
func BenchmarkServe(b *testing.B) {
	_, s, cases := startLoadServer(b)
	var server, workers []int
	for b.Loop() {
		s.load(b, cases)
		server, workers = append(server, statusMiB(strconv.Itoa(s.Process.Pid), "VmRSS")), append(workers, childrenMiB(s.Process.Pid))
	}
	b.Logf("resident MiB after each round: the server %v, its workers together %v", server, workers)
	b.ReportMetric(float64(b.N*loadDocuments)/b.Elapsed().Seconds(), "documents/s")
	b.ReportMetric(float64(statusMiB(strconv.Itoa(s.Process.Pid), "VmHWM")), "peak-MiB")
}

// statusMiB is 0 where there is no /proc.
func statusMiB(pid, field string) int {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, line, _ := strings.Cut(string(status), field+":")
	var kibibytes int
	_, _ = fmt.Sscan(line, &kibibytes)
	return kibibytes >> 10
}

func childrenMiB(pid int) (total int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += statusMiB(child, "VmRSS")
		}
	}
	return total
}
