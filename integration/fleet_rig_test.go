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

// awsEnv leaves a client no credentials but dummies, and no metadata service to ask for others.
var awsEnv = []string{
	"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test-secret", "AWS_EC2_METADATA_DISABLED=true",
	"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
}

// fleetRig runs the built commands against a real Temporal server, with none of the
// developer's settings, keys or OCR engines.
type fleetRig struct {
	testing.TB
	ctx               context.Context
	servers, commands string
	address           string
	temporal          client.Client
	server            *exec.Cmd

	// The rest is each test's own.
	dir, queue string
	model      *vlmtest.Server
}

func newFleetRig(t testing.TB) fleetRig {
	r := fleetRig{TB: t, ctx: t.Context(), servers: os.Getenv("TEST_FLEET_SERVERS"), commands: t.TempDir(), dir: t.TempDir()}
	if r.servers == "" {
		t.Skip("run make test-integration, which installs Temporal and SeaweedFS")
	}
	if out, err := exec.Command("go", "build", "-o", r.commands, "../cmd/vlmocr", "../cmd/vlmocr-fleet").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	ports := r.freePorts(1)
	r.address = loopback + ":" + ports[0]
	r.server = r.start(r.command(filepath.Join(r.servers, "temporal"), "server", "start-dev", "--headless", "--ip", loopback, "--port", ports[0]))
	var err error
	r.temporal, err = client.NewLazyClient(client.Options{HostPort: r.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	r.must(err)
	t.Cleanup(r.temporal.Close)
	r.await("Temporal", func() bool {
		_, err := r.temporal.ListWorkflow(r.ctx, &workflowservice.ListWorkflowExecutionsRequest{})
		return err == nil
	})
	return r
}

// with gives a test its own folder, task queue and model.
func (r fleetRig) with(t testing.TB, model vlmtest.Options) fleetRig {
	ctx, cancel := context.WithTimeout(t.Context(), fleetDeadline)
	t.Cleanup(cancel)
	if model.Key = fleetKey; model.Reply == nil {
		model.Reply = describePicture
	}
	r.TB, r.ctx, r.dir, r.queue, r.model = t, ctx, t.TempDir(), t.Name(), vlmtest.New(model)
	t.Cleanup(r.model.Close)
	return r
}

func describePicture(req vlmtest.Request) vlmtest.Reply {
	return vlmtest.Reply{Text: fmt.Sprintf("# The harbour\n\nThis picture has the sum %d.", crc32.ChecksumIEEE(req.Images[0].Data))}
}

func (r fleetRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r fleetRig) freePorts(n int) (ports []string) {
	for range n {
		l, err := net.Listen("tcp", loopback+":0")
		r.must(err)
		defer l.Close()
		ports = append(ports, strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func (r fleetRig) await(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(fleetDeadline); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) || r.ctx.Err() != nil {
			r.Fatalf("waited in vain for %s", what)
		}
	}
}

func (r fleetRig) command(path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, path, args...)
	cmd.Dir = r.dir
	cmd.Env = append([]string{"HOME=" + r.dir, "TMPDIR=" + r.dir, "OPENAI_API_KEY=" + fleetKey, "TEMPORAL_VERSION_CHECK_DISABLED=1"}, awsEnv...)
	return cmd
}

// start runs a process until the test ends, and shows its last words if that fails.
func (r fleetRig) start(cmd *exec.Cmd) *exec.Cmd {
	logFile, err := os.CreateTemp(r.dir, "log")
	r.must(err)
	cmd.Stdout, cmd.Stderr = logFile, logFile
	r.must(cmd.Start())
	r.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait() // either may have been done
		if said, _ := os.ReadFile(logFile.Name()); r.Failed() {
			r.Logf("%s %s:\n%s", filepath.Base(cmd.Path), cmd.Args[1], said[max(0, len(said)-3000):])
		}
		logFile.Close()
	})
	return cmd
}

// startBucket starts SeaweedFS, and gives the way to name a prefix in a bucket of it.
func (r fleetRig) startBucket() (at func(prefix string) string, bucket *blob.Bucket) {
	args := []string{
		"server", "-dir", r.dir, "-ip", loopback, "-ip.bind", loopback, "-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=32",
		"-s3", "-s3.port.iceberg=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	ports := r.freePorts(8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	r.start(r.command(filepath.Join(r.servers, "weed"), args...))
	at = func(prefix string) string {
		return fmt.Sprintf("s3://archive%s?endpoint=http://%s:%s&use_path_style=true&region=us-east-1", prefix, loopback, ports[0])
	}
	for _, variable := range append(awsEnv, "AWS_PROFILE=") {
		name, value, _ := strings.Cut(variable, "=")
		r.Setenv(name, value)
	}
	bucket, err := blob.OpenBucket(r.ctx, at(""))
	r.must(err)
	r.Cleanup(func() { bucket.Close() })
	var api *s3.Client
	bucket.As(&api)
	r.await("SeaweedFS", func() bool {
		_, _ = api.CreateBucket(r.ctx, &s3.CreateBucketInput{Bucket: new("archive")}) // the write tells
		return bucket.WriteAll(r.ctx, "ready", []byte("yes"), nil) == nil
	})
	return at, bucket
}

func (r fleetRig) modelFlags() []string {
	return []string{"--provider", "openai", "--base-url", r.model.BaseURL("openai"), "--price", "1,4"}
}

func (r fleetRig) fleet(args ...string) *exec.Cmd {
	if args[0] == "worker" || args[0] == "submit" {
		args = append(args, "--task-queue", r.queue)
	}
	return r.command(filepath.Join(r.commands, "vlmocr-fleet"), append(args, "--temporal", r.address)...)
}

func (r fleetRig) worker(flags ...string) *exec.Cmd {
	return r.start(r.fleet(slices.Concat([]string{"worker", "--workers", "1", "--concurrency", "4"}, r.modelFlags(), flags)...))
}

// run returns all that the command said.
func (r fleetRig) run(wantCode int, cmd *exec.Cmd) string {
	r.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != wantCode {
		r.Fatalf("%q: %v, where %d was expected:\n%s", cmd.Args[1:], err, wantCode, out)
	}
	if bytes.Contains(out, []byte("SDK ")) {
		r.Errorf("a library wrote to stderr:\n%s", out)
	}
	return string(out)
}

type fleetReport struct {
	Documents []struct{ Path, Status, Error string }
	Totals    json.RawMessage
	Usage     pipeline.Usage
}

// report runs a command with --report.
func (r fleetRig) report(wantCode int, cmd *exec.Cmd) (report fleetReport) {
	r.Helper()
	cmd.Args = append(cmd.Args, "--report", "report.json")
	r.Log(r.run(wantCode, cmd))
	data, err := os.ReadFile(filepath.Join(r.dir, "report.json"))
	r.must(errors.Join(err, json.Unmarshal(data, &report)))
	return report
}

func (r fleetRig) convert(args ...string) *exec.Cmd {
	return r.command(filepath.Join(r.commands, "vlmocr"), slices.Concat([]string{"convert", "--quiet", "--no-cache"}, r.modelFlags(), args)...)
}

func (r fleetRig) write(name string, data []byte) {
	path := filepath.Join(r.dir, name)
	r.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)))
}

// annals has running heads, a figure, and a scan for every scanEvery-th page.
func annals(seed, pages, scanEvery int) []byte {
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

// tree reads a folder, but for the state in it.
func (r fleetRig) tree(name string) map[string][]byte {
	files, root := map[string][]byte{}, os.DirFS(filepath.Join(r.dir, name))
	r.must(fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, discover.StateFolder+"/") {
			files[path], err = fs.ReadFile(root, path)
		}
		return err
	}))
	return files
}

func (r fleetRig) upload(bucket *blob.Bucket, name string) {
	for path, data := range r.tree(name) {
		r.must(bucket.WriteAll(r.ctx, name+"/"+path, data, nil))
	}
}

func (r fleetRig) download(bucket *blob.Bucket, address, name string) {
	files, err := storage.Open(r.ctx, blob.DefaultURLMux(), storage.Address(address))
	r.must(err)
	defer files.Close()
	for listing := bucket.List(&blob.ListOptions{Prefix: name + "/"}); ; {
		object, err := listing.Next(r.ctx)
		if errors.Is(err, io.EOF) {
			return
		}
		r.must(err)
		data, err := files.Read(r.ctx, object.Key)
		r.must(err)
		r.write(object.Key, data)
	}
}

func (r fleetRig) sameTrees(gotName, wantName string) {
	r.Helper()
	got, want := r.tree(gotName), r.tree(wantName)
	if names, wanted := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); len(want) == 0 || !slices.Equal(names, wanted) {
		r.Fatalf("%s has %q, and %s %q", gotName, names, wantName, wanted)
	}
	for name := range want {
		if !bytes.Equal(got[name], want[name]) {
			r.Errorf("%s differs", name)
		}
	}
	r.Logf("compared %d files", len(want))
}

// historySizes sums up the runs of one type of workflow.
type historySizes struct{ runs, events, bytes, mostEvents, mostBytes int }

// histories reads every history of the test's task queue, and fails if one holds a secret.
func (r fleetRig) histories(secrets ...string) map[string]historySizes {
	sizes := map[string]historySizes{}
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("TaskQueue = '%s'", r.queue)}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		page, err := r.temporal.ListWorkflow(r.ctx, request)
		r.must(err)
		for _, run := range page.Executions {
			events, size := 0, 0
			history := r.temporal.GetWorkflowHistory(r.ctx, run.Execution.WorkflowId, run.Execution.RunId, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
			for history.HasNext() {
				event, err := history.Next()
				r.must(err)
				data, err := proto.Marshal(event)
				r.must(err)
				events, size = events+1, size+len(data)
				if i := slices.IndexFunc(secrets, func(s string) bool { return bytes.Contains(data, []byte(s)) }); i >= 0 {
					r.Errorf("%q is in %s", secrets[i], event)
				}
			}
			s := sizes[run.Type.Name]
			sizes[run.Type.Name] = historySizes{s.runs + 1, s.events + events, s.bytes + size, max(s.mostEvents, events), max(s.mostBytes, size)}
		}
		request.NextPageToken = page.NextPageToken
	}
	return sizes
}
