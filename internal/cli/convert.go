package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"vlmocr/internal/inputs"
	"vlmocr/output"
	"vlmocr/pipeline"
)

func newConvertCommand() *cobra.Command {
	var (
		flags  conversionFlags
		target string
	)
	cmd := &cobra.Command{
		Use:   "convert INPUT... [-o FILE|DIR]",
		Short: "Convert PDFs and images to Markdown, text or JSON",
		Long: `Convert files, folders (with all that is in them), or - for standard input.

Each flag can also be set by a variable, such as VLMOCR_MAX_COST, or in the
config file. A model is used if one of GEMINI_API_KEY, GOOGLE_API_KEY,
OPENAI_API_KEY and OPENROUTER_API_KEY is set, or a provider is named.
Without one, scans are read by local OCR, if an engine is set up.

Exit codes: 0 all pages read; 1 nothing converted; 2 wrong usage or a bad key;
3 some pages degraded or failed; 4 stopped by --max-cost or a quota;
130 interrupted.`,
		Example: `  # Markdown on stdout
  vlmocr convert paper.pdf

  # A file, with its figures in paper.assets/
  vlmocr convert paper.pdf -o paper.md

  # A folder tree, mirrored, with no network
  vlmocr convert archive/ -o out/ --format markdown,json --offline

  # Scans through a model: see the cost first, then cap it
  vlmocr convert scans/ -o out/ --provider gemini --dry-run
  vlmocr convert scans/ -o out/ --provider gemini --max-cost 2

  # Every page by local OCR, in Korean
  vlmocr convert scan.pdf --recognizer ocr --lang ko

  # A server of your own
  vlmocr convert scan.png --provider openai --base-url http://localhost:8080/v1 --model my-model`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a file or a folder to convert, as in: vlmocr convert paper.pdf")
			}
			opts, err := flags.options(cmd)
			if err != nil {
				return err
			}
			found := inputs.Find(args, target)
			jobs, err := planJobs(cmd, found, target, &opts)
			if err != nil {
				return err
			}
			c := conversion{cmd: cmd, opts: opts, found: found, jobs: jobs, reportPath: flags.report}
			if err := c.run(); err != nil {
				return err
			}
			if opts.Model.DryRun && c.runErr == nil {
				printEstimate(cmd.OutOrStdout(), c.report)
			}
			return c.exit()
		},
	}
	cmd.Flags().StringVarP(&target, "output", "o", "", "write to this `PATH`: a file for one input, or a folder (default: stdout)")
	flags.register(cmd)
	return cmd
}

// planJobs decides where each input goes, and with that the format and what
// becomes of figures.
func planJobs(cmd *cobra.Command, found inputs.Found, target string, opts *pipeline.Options) ([]pipeline.Job, error) {
	out := &opts.Output
	format, named := formatOf(target)
	info, err := os.Stat(target)
	isFolder := err == nil && info.IsDir()
	var destination func(inputs.File) output.Destination
	switch {
	case target == "" || target == "-":
		if !opts.Model.DryRun && (!found.Single || len(out.Formats) > 1) {
			return nil, errors.New("a folder, several files or several formats need a folder to go to; add -o DIR")
		}
		if out.Images == output.ImagesFiles && cmd.Flags().Changed("images") && !opts.Model.DryRun {
			return nil, errors.New("--images files needs a place for them; add -o, or use --images embed")
		}
		destination = func(inputs.File) output.Destination { return output.Destination{Stream: cmd.OutOrStdout()} }
	case named && !isFolder && !found.Single:
		return nil, fmt.Errorf("%s names one file, but there are several inputs; give -o a folder", target)
	case named && !isFolder:
		if len(out.Formats) > 1 || len(out.Formats) == 1 && out.Formats[0] != format {
			return nil, fmt.Errorf("%s holds %s only; give -o a folder for other formats", target, format)
		}
		out.Formats, out.Images = []output.Format{format}, cmp.Or(out.Images, output.ImagesFiles)
		destination = func(inputs.File) output.Destination {
			return output.Destination{Base: strings.TrimSuffix(target, format.Extension())}
		}
	case err == nil && !isFolder:
		return nil, fmt.Errorf("%s is not a folder, and doesn't end in .md, .txt or .json", target)
	default:
		out.Images = cmp.Or(out.Images, output.ImagesFiles)
		destination = func(f inputs.File) output.Destination { return output.Destination{Base: filepath.Join(target, f.Name)} }
	}
	jobs := newJobs(cmd, found, destination)
	return jobs, checkDestinations(jobs, *opts)
}

func newJobs(cmd *cobra.Command, found inputs.Found, destination func(inputs.File) output.Destination) (jobs []pipeline.Job) {
	for _, f := range found.Files {
		job := pipeline.Job{Path: f.Path, To: destination(f)}
		if f.Path == inputs.Stdin {
			job.Reader = cmd.InOrStdin()
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// checkDestinations finds, before anything is paid for, an output that would
// replace an input or that can't be written.
func checkDestinations(jobs []pipeline.Job, opts pipeline.Options) error {
	if opts.Model.DryRun {
		return nil
	}
	// Only an input with an output's extension can be in the way.
	var atRisk []os.FileInfo
	for _, job := range jobs {
		if _, ok := formatOf(job.Path); ok || len(jobs) == 1 {
			if info, err := os.Stat(job.Path); err == nil {
				atRisk = append(atRisk, info)
			}
		}
	}
	for i, job := range jobs {
		for _, path := range job.To.Files(opts.Output) {
			if i == 0 {
				if err := checkWritable(path); err != nil {
					return err
				}
			}
			for _, input := range atRisk {
				if info, err := os.Stat(path); err == nil && os.SameFile(info, input) {
					return fmt.Errorf("%s is an input, and would be overwritten; choose another -o", path)
				}
			}
		}
	}
	return nil
}
