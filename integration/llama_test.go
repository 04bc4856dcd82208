//go:build integration

// Package integration tests the built command against real servers and engines,
// which scripts/test-integration.sh installs.
package integration

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode"

	"vlmocr/integration/internal/gguf"
	"vlmocr/pipeline"
)

const (
	// llamaDeadline is ten times what two cores need.
	llamaDeadline = 10 * time.Minute
	// minWordsRead of the sample allows for another CPU's rounding. No model guesses so many.
	minWordsRead = 0.8
)

func TestLlamaServer(t *testing.T) {
	if os.Getenv("TEST_LLAMA_SERVER") == "" {
		t.Skip(cmp.Or(os.Getenv("TEST_LLAMA_SKIP"), "run make test-integration, which installs llama.cpp and a model"))
	}
	ctx, cancel := context.WithTimeout(t.Context(), llamaDeadline)
	defer cancel()
	dir := t.TempDir()
	model, projector, command := filepath.Join(dir, "model.gguf"), filepath.Join(dir, "mmproj.gguf"), filepath.Join(dir, "vlmocr")
	if err := gguf.FromSmolVLM(os.Getenv("TEST_SMOLVLM_DIR"), model, projector); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", command, "../cmd/vlmocr").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	t.Run("reads the sample scan", func(t *testing.T) {
		url, home := startLlama(ctx, t, "--model", model, "--mmproj", projector), t.TempDir()
		first := convertSample(ctx, t, command, home, url, 0)
		printed, err := os.ReadFile("../examples/sample-scan.txt")
		if err != nil {
			t.Fatal(err)
		}
		share := shareOfWords(string(printed), first.stdout)
		t.Logf("%.0f%% of the words were read:\n%s", 100*share, first.stdout)
		if u := first.Usage; share < minWordsRead || u.Requests == 0 || u.InputTokens == 0 || u.OutputTokens == 0 {
			t.Errorf("too few words, or no bill: %+v", u)
		}
		if second := convertSample(ctx, t, command, home, url, 0); second.Usage.Requests != 0 || second.stdout != first.stdout {
			t.Errorf("a second run sent %d requests, and gave:\n%s", second.Usage.Requests, second.stdout)
		}
		// The server speaks Anthropic's format too, and still has the picture in its own cache.
		other := convertSample(ctx, t, command, home, url, 0, "--provider", "anthropic")
		if u := other.Usage; shareOfWords(string(printed), other.stdout) < minWordsRead || u.InputTokens != first.Usage.InputTokens || u.OutputTokens == 0 {
			t.Errorf("in Anthropic's format: %+v, against %+v\n%s", u, first.Usage, other.stdout)
		}
	})
	t.Run("a small context stops the run", func(t *testing.T) {
		got := convertSample(ctx, t, command, t.TempDir(), startLlama(ctx, t, "--model", model, "--mmproj", projector, "--ctx-size", "256"), 2)
		if !strings.Contains(got.stderr, "--ctx-size") || got.Usage.Requests != 1 {
			t.Errorf("after %d requests: %s", got.Usage.Requests, got.stderr)
		}
	})
	t.Run("without vision stops the run", func(t *testing.T) {
		got := convertSample(ctx, t, command, t.TempDir(), startLlama(ctx, t, "--model", model), 2)
		if !strings.Contains(got.stderr, "mmproj") || got.Usage.Requests != 1 {
			t.Errorf("after %d requests: %s", got.Usage.Requests, got.stderr)
		}
	})
}

// startLlama returns the server's address once it is ready. It ends with the test.
func startLlama(ctx context.Context, t *testing.T, args ...string) (url string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	url, port := "http://"+free.Addr().String(), free.Addr().(*net.TCPAddr).Port
	_ = free.Close()
	ctx, stop := context.WithCancel(ctx)
	server := exec.CommandContext(ctx, os.Getenv("TEST_LLAMA_SERVER"), append([]string{
		"--host", "127.0.0.1", "--port", fmt.Sprint(port), "--offline", "--parallel", "1", "--ctx-size", "4096", "--no-warmup",
		"--threads", fmt.Sprint(runtime.GOMAXPROCS(0)), "--temp", "0",
		"--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32", // this build is slow at float16
	}, args...)...)
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	server.Env = []string{"HOME=" + t.TempDir(), "OMP_WAIT_POLICY=PASSIVE"} // threads that spin starve a busy machine
	if err := server.Start(); err != nil {
		stop()
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = server.Wait(); close(ended) }()
	t.Cleanup(func() {
		stop()
		<-ended
		if t.Failed() {
			t.Log(log.String())
		}
	})
	for {
		if resp, err := (&http.Client{Timeout: time.Second}).Get(url + "/health"); err == nil {
			_ = resp.Body.Close()
			if resp.StatusCode == http.StatusOK {
				return url
			}
		}
		select {
		case <-ended:
			t.Fatal("llama-server ended before it was ready")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

type sampleRun struct {
	stdout, stderr string
	Usage          pipeline.Usage
}

// convertSample runs the command with none of the user's keys, settings or cache.
func convertSample(ctx context.Context, t *testing.T, command, home, url string, wantCode int, flags ...string) (got sampleRun) {
	report := filepath.Join(home, "report.json")
	cmd := exec.CommandContext(ctx, command, "convert", "../examples/sample-scan.png", "--report", report,
		"--provider", "openai", "--base-url", url+"/v1", "--model", "smolvlm", "--timeout", llamaDeadline.String())
	cmd.Args = append(cmd.Args, flags...)
	var stdout, stderr bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + home}, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantCode {
		t.Fatalf("%v, want exit %d:\n%s", err, wantCode, &stderr)
	}
	data, err := os.ReadFile(report)
	if err == nil {
		err = json.Unmarshal(data, &got)
	}
	if err != nil {
		t.Fatal(err)
	}
	got.stdout, got.stderr = stdout.String(), stderr.String()
	return got
}

// shareOfWords is the share of the printed words that were read.
func shareOfWords(printed, read string) float64 {
	split := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	left, found := map[string]int{}, 0
	for _, word := range split(read) {
		left[word]++
	}
	for _, word := range split(printed) {
		if left[word]--; left[word] >= 0 {
			found++
		}
	}
	return float64(found) / float64(len(split(printed)))
}
