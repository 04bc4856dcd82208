package command

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"vlmocr/internal/cli"
	"vlmocr/output"
)

// run runs a command, isolated from the developer's settings and server.
func run(t *testing.T, root *cobra.Command, args ...string) (code int, message string) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "VLMOCR_") || strings.HasPrefix(name, "TEMPORAL_") || strings.HasSuffix(name, "_API_KEY") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	var out strings.Builder
	return cli.Run(t.Context(), root, append([]string{}, args...), nil, &out, &out), out.String()
}

func TestWrongUsageIsOneLineAndStartsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"submit .":                           "name one input and an output",
		"submit missing -o out":              "cannot read missing: no such file",
		"submit - -o out":                    "standard stream",
		"submit . -o out.md":                 "named like one file",
		"submit . -o out --report r.json":    "--report needs --wait",
		"submit . -o out --pages x":          "--pages:",
		"submit . -o out --rpm -1":           "cannot be negative",
		"submit . -o out --max-cost 0":       "must be above 0",
		"submit . -o out --base-url x":       "--base-url is a flag of vlmocr-fleet worker",
		"submit . -o out --dry-run":          "unknown flag: --dry-run",
		"submit . -o s3://me:secret@b":       "can't hold credentials",
		"submit . -o out":                    "name the Temporal server",
		"worker --max-cost 1":                "--max-cost is a flag of vlmocr-fleet submit",
		"worker --provider gemini":           "needs a key",
		"worker --base-url http://localhost": "needs --provider",
		"status":                             "name the job by its output",
		"cancel a b":                         "name the job by its output",
	} {
		code, message := run(t, New(), strings.Fields(line)...)
		if code != 2 || !strings.HasPrefix(message, "vlmocr-fleet: ") || !strings.Contains(message, want) || strings.Count(message, "\n") != 1 {
			t.Errorf("%s: exit %d: %s", line, code, message)
		}
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("%s was made", left[0].Name())
	}
}

// parseFlags parses a command line with the named flags.
func parseFlags(t *testing.T, names []string, line string) *cli.Flags {
	cmd := &cobra.Command{}
	flags := cli.RegisterFlags(cmd, names...)
	cmd.RunE = func(*cobra.Command, []string) error {
		_, err := flags.Options()
		return err
	}
	if code, message := run(t, cmd, strings.Fields(line)...); code != 0 {
		t.Fatal(message)
	}
	return flags
}

func TestJobFlagsOverrideWorkerFlags(t *testing.T) {
	worker := parseFlags(t, workerFlags, "--offline --workers 3 --password secret")
	job := parseFlags(t, jobFlags, "--format md,json --file-size-limit 1234567 --max-cost 2.5 --offline=false --force").Settings(jobFlags...)
	o, err := jobOptions(worker, job)
	if err != nil || !slices.Equal(o.Output.Formats, []output.Format{output.Markdown, output.JSON}) || o.Limits.FileBytes != 1234567 ||
		o.Model.MaxCost != 2.5 || !o.Force || !o.Model.Offline || o.Workers != 3 || o.Password != "secret" {
		t.Errorf("%v: %+v", err, o)
	}
	if o, err = jobOptions(worker, nil); err != nil || o.Output.Formats != nil || o.Force || o.Model.MaxCost != 0 {
		t.Errorf("%v: the next job has %+v", err, o)
	}
	for name, value := range map[string]string{"base-url": "http://localhost", "offline": "false", "from-a-later-release": "1"} {
		if _, err := jobOptions(worker, map[string]string{name: value}); err == nil {
			t.Errorf("a job set --%s", name)
		}
	}
}
