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

// rig is a fleet of one worker in Temporal's test environment, with a loopback model.
type rig struct {
	*testing.T
	// dir holds the folders in and out, which test://b also serves as a bucket.
	dir       string
	spec      Spec
	output    storage.Address
	opts      engine.Options
	buckets   *blob.URLMux
	model     *vlmtest.Server
	book      quota.Book
	bookMutex sync.Mutex
	// prepare may change the environment before a job starts.
	prepare func(*testsuite.TestWorkflowEnvironment)
}

func newRig(t *testing.T, model vlmtest.Options) *rig {
	t.Parallel()
	model.Key = testKey
	if model.Reply == nil {
		model.Reply = describePicture
	}
	r := &rig{T: t, dir: t.TempDir(), model: vlmtest.New(model), buckets: &blob.URLMux{}}
	t.Cleanup(r.model.Close)
	r.buckets.RegisterBucket("test", r)
	r.spec.Input, r.output = storage.Address(r.path("in")), storage.Address(r.path("out"))
	r.opts = engine.Options{Workers: 2, DPI: 72, Output: output.Options{Images: output.ImagesFiles}, Model: engine.ModelOptions{
		Provider: "openai", BaseURL: r.model.BaseURL("openai"), Price: &vlm.Price{Input: 1, Output: 4}, Retries: -1,
		LookupKey: func(string) string { return testKey },
	}}
	return r
}

func describePicture(req vlmtest.Request) vlmtest.Reply {
	return vlmtest.Reply{Text: fmt.Sprintf("# The harbour\n\nThis picture has the sum %d.", crc32.ChecksumIEEE(req.Images[0].Data))}
}

func (r *rig) OpenBucketURL(context.Context, *url.URL) (*blob.Bucket, error) {
	return fileblob.OpenBucket(r.dir, &fileblob.Options{Metadata: fileblob.MetadataDontWrite})
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(name string, data []byte) {
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o777))
	r.must(os.WriteFile(r.path(name), data, 0o666))
}

// book has running heads, paragraphs that cross its pages, a figure, and so many scans at its end.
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
		pdf.ScanPage(72, pdftest.Sentences(100*seed+n, 3)...)
	}
	return pdf.Bytes()
}

// ended is how a job ended.
type ended struct {
	*Results
	// files are by their paths in the input. Those that it never got to have no status.
	files   map[string]engine.Result
	skipped []string
	sent    int
}

func (r *rig) try() (e ended, _ error) {
	ctx, job := r.Context(), jobRef{version, r.output, rand.Text()}
	out, err := storage.Open(ctx, r.buckets, r.output)
	r.must(err)
	r.must(errors.Join(store(ctx, out, job.specKey(), r.spec), out.Close()))

	m := newMachine(
		WorkerOptions{Buckets: r.buckets, Configure: func(map[string]string) (engine.Options, error) { return r.opts, nil }},
		quota.NewClient(ctx, func(_ context.Context, req quota.Request) (quota.Response, error) {
			r.bookMutex.Lock()
			defer r.bookMutex.Unlock()
			return r.book.Exchange(time.Now(), req), nil
		}, nil))
	m.batchFiles, m.partPages = 3, 2
	defer m.close()
	env := newEnvironment()
	m.registerWorkflows(env)
	m.registerActivities(env)
	if r.prepare != nil {
		r.prepare(env)
	}
	before := len(r.model.Tally().Requests)
	env.ExecuteWorkflow(jobWorkflowName, job)
	err = env.GetWorkflowError()
	if err != nil && !temporal.IsCanceledError(err) {
		return e, err
	}
	e.Results, err = openResults(ctx, r.buckets, job, err != nil)
	r.must(err)
	defer e.Close()
	e.files, e.sent = map[string]engine.Result{}, len(r.model.Tally().Requests)-before
	short := func(path string) string { return strings.TrimPrefix(path, r.spec.Input.Show("")+"/") }
	r.must(e.Each(ctx, func(f discover.File) {
		if f.Skipped {
			e.skipped = append(e.skipped, short(f.Path))
		} else {
			e.files[short(f.Path)] = engine.Result{}
		}
	}, func(result engine.Result) { e.files[short(result.Job.Path)] = result }))
	return e, nil
}

func newEnvironment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return suite.NewTestWorkflowEnvironment().SetTestTimeout(5 * time.Minute)
}

func (r *rig) run() ended {
	r.Helper()
	e, err := r.try()
	r.must(err)
	return e
}

func (e ended) unchanged() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(e.files)) {
		if e.files[name].Unchanged {
			names = append(names, name)
		}
	}
	return names
}

// equalsLocal converts the input as convert does, with no cap, and compares the outputs.
func (r *rig) equalsLocal() {
	r.Helper()
	opts, local := r.opts, r.TempDir()
	opts.Model.MaxCost = 0
	p, err := engine.New(opts)
	r.must(err)
	defer p.Close()
	var jobs []engine.Job
	for f := range discover.Find([]string{r.path("in")}, local).Files() {
		if !f.Skipped {
			jobs = append(jobs, engine.Job{Path: f.Path, To: output.Destination{Base: filepath.Join(local, f.Name)}})
		}
	}
	r.must(p.Run(r.Context(), slices.Values(jobs), func(engine.Result) {}))
	got, want := r.tree(r.path("out")), r.tree(local)
	if names, wanted := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); len(want) == 0 || !slices.Equal(names, wanted) {
		r.Fatalf("the fleet wrote %q, and convert %q", names, wanted)
	}
	for name := range want {
		if got[name] != want[name] {
			r.Errorf("%s differs", name)
		}
	}
}

func (r *rig) tree(root string) map[string]string {
	files := map[string]string{}
	r.must(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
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

// state lists the files of the state folder that match a pattern.
func (r *rig) state(pattern string) []string {
	paths, err := filepath.Glob(r.path("out/" + stateFolder + "/" + pattern))
	r.must(err)
	return paths
}
