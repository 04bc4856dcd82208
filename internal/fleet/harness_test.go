package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"

	"vlmocr/internal/fleet/quota"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/output"
	"vlmocr/vlm"
)

const testKey = "sk-test-0123456789abcdef"

// harness is a one-worker fleet in Temporal's test environment, with a loopback model.
type harness struct {
	*testing.T
	// dir holds the folders in and out, which test://b also serves as a bucket.
	dir      string
	spec     Spec
	output   storage.Address
	opts     engine.Options
	buckets  *blob.URLMux
	model    *vlmtest.Server
	ledger   quota.Ledger
	ledgerMu sync.Mutex
	// prepare may change the environment before a job starts.
	prepare func(*testsuite.TestWorkflowEnvironment)
}

func newHarness(t *testing.T, model vlmtest.Options) *harness {
	t.Parallel()
	model.Key = testKey
	if model.Reply == nil {
		model.Reply = checksumReply
	}
	h := &harness{T: t, dir: t.TempDir(), model: vlmtest.New(model), buckets: &blob.URLMux{}}
	t.Cleanup(h.model.Close)
	h.buckets.RegisterBucket("test", h)
	h.spec.Input, h.output = storage.Address(h.path("in")), storage.Address(h.path("out"))
	h.opts = engine.Options{Workers: 2, DPI: 72, Output: output.Options{Images: output.ImagesFiles}, Model: engine.ModelOptions{
		Provider: "openai", BaseURL: h.model.BaseURL("openai"), Price: &vlm.Price{Input: 1, Output: 4}, Retries: -1,
		LookupKey: func(string) string { return testKey },
	}}
	return h
}

func checksumReply(req vlmtest.Request) vlmtest.Reply {
	return vlmtest.Reply{Text: fmt.Sprintf("# The harbour\n\nThis picture has the sum %d. %s", crc32.ChecksumIEEE(req.Images[0].Data), strings.Join(pdftest.Sentences(0, 3), " "))}
}

func (h *harness) OpenBucketURL(context.Context, *url.URL) (*blob.Bucket, error) {
	return fileblob.OpenBucket(h.dir, &fileblob.Options{Metadata: fileblob.MetadataDontWrite})
}

func (h *harness) path(name string) string { return filepath.Join(h.dir, name) }

func (h *harness) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *harness) write(name string, data []byte) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o777))
	h.must(os.WriteFile(h.path(name), data, 0o666))
}

// book returns a PDF with running headers, paragraphs that cross pages, and a figure. Its last
// pages are scans.
func book(seed, pages, scans int) []byte {
	pdf := pdftest.New()
	for n := range pages - scans {
		lines := pdftest.Sentences(seed+n, 44)
		lines[43] = strings.TrimSuffix(lines[43], ".") + " and"
		if n > 0 {
			lines[0] = strings.ToLower(lines[0])
		}
		page := pdf.Page().Lines(72, 30, "Annals of the harbour").Lines(300, 770, fmt.Sprint(n+1))
		if n == 2 {
			page.Image(pdftest.Scan(10, "a chart"), 72, 100, 222, 250).Lines(72, 300, lines[:10]...)
		} else {
			page.Lines(72, 100, lines...)
		}
	}
	for n := range scans {
		pdf.ScanStrip(72, pdftest.Sentences(100*seed+n, 3)...)
	}
	return pdf.Bytes()
}

// jobRun is the result of running a job.
type jobRun struct {
	*Results
	// files is keyed by input path. Files that the job never reached have no status.
	files   map[string]engine.Result
	skipped []string
	sent    int
}

func (h *harness) tryRun() (e jobRun, _ error) {
	ctx, job := h.Context(), jobRef{version, h.output, rand.Text()}
	out, err := storage.Open(ctx, h.buckets, h.output)
	h.must(err)
	h.must(errors.Join(save(ctx, out, job.specKey(), h.spec), out.Close()))

	w := newFleetWorker(
		WorkerOptions{Buckets: h.buckets, Configure: func(map[string]string) (engine.Options, error) { return h.opts, nil }},
		quota.NewClient(ctx, func(_ context.Context, req quota.Request) (quota.Response, error) {
			h.ledgerMu.Lock()
			defer h.ledgerMu.Unlock()
			return h.ledger.Exchange(time.Now(), req), nil
		}, nil))
	w.batchFiles, w.partPages = 3, 2
	defer w.close()
	env := newEnvironment()
	w.registerWorkflows(env)
	w.registerActivities(env)
	if h.prepare != nil {
		h.prepare(env)
	}
	before := len(h.model.Tally().Requests)
	env.ExecuteWorkflow(jobWorkflowName, job)
	err = env.GetWorkflowError()
	if err != nil && !temporal.IsCanceledError(err) {
		return e, err
	}
	e.Results, err = openResults(ctx, h.buckets, job, err != nil)
	h.must(err)
	defer e.Close()
	e.files, e.sent = map[string]engine.Result{}, len(h.model.Tally().Requests)-before
	relative := func(path string) string { return strings.TrimPrefix(path, h.spec.Input.Display("")+"/") }
	h.must(e.Each(ctx, func(f discover.File) {
		if f.Skipped {
			e.skipped = append(e.skipped, relative(f.Path))
		} else {
			e.files[relative(f.Path)] = engine.Result{}
		}
	}, func(result engine.Result) { e.files[relative(result.Job.Path)] = result }))
	return e, nil
}

// deadlockTimeout replaces Temporal's one second, which a busy machine exceeds.
const deadlockTimeout = time.Minute

func newEnvironment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return suite.NewTestWorkflowEnvironment().SetTestTimeout(5 * time.Minute).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: deadlockTimeout})
}

func (h *harness) run() jobRun {
	h.Helper()
	e, err := h.tryRun()
	h.must(err)
	return e
}

func (e jobRun) unchanged() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(e.files)) {
		if e.files[name].Unchanged {
			names = append(names, name)
		}
	}
	return names
}

// wantSameAsLocal converts the input as vlmocr convert does, with no cost cap, and compares the outputs.
func (h *harness) wantSameAsLocal() {
	h.Helper()
	opts, local := h.opts, h.TempDir()
	opts.Model.MaxCost = 0
	p, err := engine.New(opts)
	h.must(err)
	defer p.Close()
	var jobs []engine.Job
	for f := range discover.Find([]string{h.path("in")}, local).Files() {
		if !f.Skipped {
			jobs = append(jobs, engine.Job{Path: f.Path, Folder: filepath.Dir(f.Name), To: output.Destination{Base: filepath.Join(local, f.Name)}})
		}
	}
	h.must(p.Run(h.Context(), slices.Values(jobs), func(engine.Result) {}))
	got, want := h.readTree(h.path("out")), h.readTree(local)
	if names, wanted := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); len(want) == 0 || !slices.Equal(names, wanted) {
		h.Fatalf("the fleet wrote %q, and convert %q", names, wanted)
	}
	for name := range want {
		if got[name] != want[name] {
			h.Errorf("%s differs", name)
		}
	}
}

func (h *harness) readTree(root string) map[string]string {
	files := map[string]string{}
	h.must(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == discover.StateFolder {
			return fs.SkipDir
		} else if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, root+"/")] = string(data)
		return err
	}))
	return files
}

// stateFiles lists the files in the state folder that match a pattern.
func (h *harness) stateFiles(pattern string) []string {
	paths, err := filepath.Glob(h.path("out/" + stateFolder + "/" + pattern))
	h.must(err)
	return paths
}
