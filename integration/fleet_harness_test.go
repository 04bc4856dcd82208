//go:build integration

package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob"
	"google.golang.org/protobuf/proto"

	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/discover"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/pipeline"
)

const (
	// fleetDeadline is ten times what the slowest test needs on two cores.
	fleetDeadline = 15 * time.Minute
	fleetKey      = "sk-fleet-0123456789abcdef"
	loopback      = "127.0.0.1"
)

// awsEnv gives a client dummy credentials only, and disables the metadata service.
var awsEnv = []string{
	"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test-secret", "AWS_EC2_METADATA_DISABLED=true",
	"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
}

// fleetHarness runs the built commands against a real Temporal server, isolated from the
// developer's settings, keys and OCR engines.
type fleetHarness struct {
	testing.TB
	ctx               context.Context
	servers, commands string
	address           string
	temporal          client.Client
	server            *exec.Cmd

	// The remaining fields are set per test.
	dir, queue string
	model      *vlmtest.Server
}

func newFleetHarness(t testing.TB) fleetHarness {
	h := fleetHarness{TB: t, ctx: t.Context(), servers: os.Getenv("TEST_FLEET_SERVERS"), commands: t.TempDir(), dir: t.TempDir()}
	if h.servers == "" {
		t.Skip("run make test-integration, which installs Temporal and SeaweedFS")
	}
	if out, err := exec.Command("go", "build", "-o", h.commands, "../cmd/vlmocr", "../cmd/vlmocr-fleet").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	ports := h.freePorts(1)
	h.address = loopback + ":" + ports[0]
	h.server = h.start(h.command(filepath.Join(h.servers, "temporal"), "server", "start-dev", "--headless", "--ip", loopback, "--port", ports[0]))
	var err error
	h.temporal, err = client.NewLazyClient(client.Options{HostPort: h.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	h.must(err)
	t.Cleanup(h.temporal.Close)
	h.await("Temporal", func() bool {
		_, err := h.temporal.ListWorkflow(h.ctx, &workflowservice.ListWorkflowExecutionsRequest{})
		return err == nil
	})
	return h
}

// forTest returns a harness with its own folder, task queue and model.
func (h fleetHarness) forTest(t testing.TB, model vlmtest.Options) fleetHarness {
	ctx, cancel := context.WithTimeout(t.Context(), fleetDeadline)
	t.Cleanup(cancel)
	if model.Key = fleetKey; model.Reply == nil {
		model.Reply = checksumReply
	}
	h.TB, h.ctx, h.dir, h.queue, h.model = t, ctx, t.TempDir(), t.Name(), vlmtest.New(model)
	t.Cleanup(h.model.Close)
	return h
}

func checksumReply(req vlmtest.Request) vlmtest.Reply {
	return vlmtest.Reply{Text: fmt.Sprintf("# The harbour\n\nThis picture has the sum %d. %s", crc32.ChecksumIEEE(req.Images[0].Data), strings.Join(pdftest.Sentences(0, 3), " "))}
}

func (h fleetHarness) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h fleetHarness) freePorts(n int) (ports []string) {
	for range n {
		l, err := net.Listen("tcp", loopback+":0")
		h.must(err)
		defer l.Close()
		ports = append(ports, strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func (h fleetHarness) await(what string, done func() bool) {
	h.Helper()
	for deadline := time.Now().Add(fleetDeadline); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) || h.ctx.Err() != nil {
			h.Fatalf("timed out waiting for %s", what)
		}
	}
}

func (h fleetHarness) command(path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.ctx, path, args...)
	cmd.Dir = h.dir
	cmd.Env = append([]string{"HOME=" + h.dir, "TMPDIR=" + h.dir, "OPENAI_API_KEY=" + fleetKey, "TEMPORAL_VERSION_CHECK_DISABLED=1"}, awsEnv...)
	return cmd
}

// start runs a process until the test ends, and logs the end of its output if the test fails.
func (h fleetHarness) start(cmd *exec.Cmd) *exec.Cmd {
	logFile, err := os.CreateTemp(h.dir, "log")
	h.must(err)
	cmd.Stdout, cmd.Stderr = logFile, logFile
	h.must(cmd.Start())
	h.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait() // the test may have done either already
		if output, _ := os.ReadFile(logFile.Name()); h.Failed() {
			h.Logf("%s %s:\n%s", filepath.Base(cmd.Path), cmd.Args[1], output[max(0, len(output)-3000):])
		}
		logFile.Close()
	})
	return cmd
}

// startBucket starts SeaweedFS. It returns a bucket, and a function that gives the URL of a prefix in it.
func (h fleetHarness) startBucket() (bucketURL func(prefix string) string, bucket *blob.Bucket) {
	args := []string{
		"server", "-dir", h.dir, "-ip", loopback, "-ip.bind", loopback, "-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=32",
		"-s3", "-s3.port.iceberg=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	ports := h.freePorts(8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	h.start(h.command(filepath.Join(h.servers, "weed"), args...))
	bucketURL = func(prefix string) string {
		return fmt.Sprintf("s3://archive%s?endpoint=http://%s:%s&use_path_style=true&region=us-east-1", prefix, loopback, ports[0])
	}
	for _, variable := range append(awsEnv, "AWS_PROFILE=") {
		name, value, _ := strings.Cut(variable, "=")
		h.Setenv(name, value)
	}
	bucket, err := blob.OpenBucket(h.ctx, bucketURL(""))
	h.must(err)
	h.Cleanup(func() { bucket.Close() })
	var api *s3.Client
	bucket.As(&api)
	h.await("SeaweedFS", func() bool {
		_, _ = api.CreateBucket(h.ctx, &s3.CreateBucketInput{Bucket: new("archive")}) // the write below shows whether it worked
		return bucket.WriteAll(h.ctx, "ready", []byte("yes"), nil) == nil
	})
	return bucketURL, bucket
}

func (h fleetHarness) modelFlags() []string {
	return []string{"--provider", "openai", "--base-url", h.model.BaseURL("openai"), "--price", "1,4"}
}

func (h fleetHarness) fleet(args ...string) *exec.Cmd {
	if args[0] == "worker" || args[0] == "submit" {
		args = append(args, "--task-queue", h.queue)
	}
	return h.command(filepath.Join(h.commands, "vlmocr-fleet"), append(args, "--temporal", h.address)...)
}

func (h fleetHarness) worker(flags ...string) *exec.Cmd {
	return h.start(h.fleet(slices.Concat([]string{"worker", "--workers", "1", "--concurrency", "4"}, h.modelFlags(), flags)...))
}

// run checks a command's exit code, and returns its combined output.
func (h fleetHarness) run(wantCode int, cmd *exec.Cmd) string {
	h.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != wantCode {
		h.Fatalf("%q: %v, where %d was expected:\n%s", cmd.Args[1:], err, wantCode, out)
	}
	if bytes.Contains(out, []byte("SDK ")) {
		h.Errorf("a library wrote to stderr:\n%s", out)
	}
	return string(out)
}

type fleetReport struct {
	Documents []struct{ Path, Status, Error string }
	Totals    json.RawMessage
	Usage     pipeline.Usage
}

// report runs a command with --report.
func (h fleetHarness) report(wantCode int, cmd *exec.Cmd) (report fleetReport) {
	h.Helper()
	cmd.Args = append(cmd.Args, "--report", "report.json")
	h.Log(h.run(wantCode, cmd))
	data, err := os.ReadFile(filepath.Join(h.dir, "report.json"))
	h.must(errors.Join(err, json.Unmarshal(data, &report)))
	return report
}

func (h fleetHarness) convert(args ...string) *exec.Cmd {
	return h.command(filepath.Join(h.commands, "vlmocr"), slices.Concat([]string{"convert", "--quiet", "--no-cache"}, h.modelFlags(), args)...)
}

func (h fleetHarness) write(name string, data []byte) {
	path := filepath.Join(h.dir, name)
	h.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)))
}

// fleetPDF returns a PDF with running headers and a figure, in which every scanEvery-th page is a scan.
func fleetPDF(seed, pages, scanEvery int) []byte {
	pdf := pdftest.New()
	for n := 1; n <= pages; n++ {
		lines := pdftest.Sentences(1000*seed+n, 30)
		if scanEvery > 0 && n%scanEvery == 0 {
			pdf.ScanPage(72, lines[:3]...)
		} else if page := pdf.Page().Lines(72, 30, "Annals of the harbour").Lines(72, 300, lines...); n%40 == 3 {
			page.Image(pdftest.Scan(10, "a chart"), 72, 100, 222, 250)
		}
	}
	return pdf.Bytes()
}

// readTree reads a folder's files, except for the state folder.
func (h fleetHarness) readTree(name string) map[string][]byte {
	files, root := map[string][]byte{}, os.DirFS(filepath.Join(h.dir, name))
	h.must(fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, discover.StateFolder+"/") {
			files[path], err = fs.ReadFile(root, path)
		}
		return err
	}))
	return files
}

func (h fleetHarness) upload(bucket *blob.Bucket, name string) {
	for path, data := range h.readTree(name) {
		h.must(bucket.WriteAll(h.ctx, name+"/"+path, data, nil))
	}
}

func (h fleetHarness) download(bucket *blob.Bucket, address, name string) {
	files, err := storage.Open(h.ctx, blob.DefaultURLMux(), storage.Address(address))
	h.must(err)
	defer files.Close()
	for listing := bucket.List(&blob.ListOptions{Prefix: name + "/"}); ; {
		object, err := listing.Next(h.ctx)
		if errors.Is(err, io.EOF) {
			return
		}
		h.must(err)
		data, err := files.Read(h.ctx, object.Key)
		h.must(err)
		h.write(object.Key, data)
	}
}

func (h fleetHarness) wantSameTrees(gotName, wantName string) {
	h.Helper()
	got, want := h.readTree(gotName), h.readTree(wantName)
	if names, wanted := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); len(want) == 0 || !slices.Equal(names, wanted) {
		h.Fatalf("%s has %q, and %s %q", gotName, names, wantName, wanted)
	}
	for name := range want {
		if !bytes.Equal(got[name], want[name]) {
			h.Errorf("%s differs", name)
		}
	}
	h.Logf("compared %d files", len(want))
}

// historySizes sums up the runs of one type of workflow.
type historySizes struct{ runs, events, bytes, maxEvents, maxBytes int }

// histories reads every history of the test's task queue, and fails if one holds a secret.
func (h fleetHarness) histories(secrets ...string) map[string]historySizes {
	sizes := map[string]historySizes{}
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("TaskQueue = '%s'", h.queue)}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		page, err := h.temporal.ListWorkflow(h.ctx, request)
		h.must(err)
		for _, run := range page.Executions {
			events, size := 0, 0
			history := h.temporal.GetWorkflowHistory(h.ctx, run.Execution.WorkflowId, run.Execution.RunId, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
			for history.HasNext() {
				event, err := history.Next()
				h.must(err)
				data, err := proto.Marshal(event)
				h.must(err)
				events, size = events+1, size+len(data)
				if i := slices.IndexFunc(secrets, func(s string) bool { return bytes.Contains(data, []byte(s)) }); i >= 0 {
					h.Errorf("%q is in %s", secrets[i], event)
				}
			}
			s := sizes[run.Type.Name]
			sizes[run.Type.Name] = historySizes{s.runs + 1, s.events + events, s.bytes + size, max(s.maxEvents, events), max(s.maxBytes, size)}
		}
		request.NextPageToken = page.NextPageToken
	}
	return sizes
}
