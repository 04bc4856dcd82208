package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/output"
)

// plan says where each input's output goes.
type plan struct {
	destination func(discover.File) output.Destination
	stateDir    string
	toFiles     bool
	// folder is -o, if that is a folder, and intoInput says that it is also an input.
	folder    string
	intoInput bool
	// protectedInputs are the inputs that an output could overwrite, because they are named like one.
	protectedInputs []os.FileInfo
}

// newPlan interprets -o, which also determines the format and how figures are saved. It
// validates the destination before anything is paid for.
func newPlan(cmd *cobra.Command, found discover.Found, target string, opts *engine.Options) (p plan, err error) {
	out := &opts.Output
	format, named := discover.FormatOf(target)
	info, err := os.Stat(target)
	isFolder := err == nil && info.IsDir()
	switch {
	case target == "" || target == "-":
		if !opts.Model.DryRun && (!found.Single() || len(out.Formats) > 1) {
			return p, errors.New("a folder, several files or several formats need an output folder; add -o DIR")
		}
		if out.Images == output.ImagesFiles && cmd.Flags().Changed("images") && !opts.Model.DryRun {
			return p, errors.New("--images files needs an output path; add -o, or use --images embed")
		}
		isBinary := slices.Contains(out.Formats, output.PDF) || slices.Contains(out.Formats, output.XLSX)
		if stdout, ok := cmd.OutOrStdout().(*os.File); ok && isBinary && !opts.Model.DryRun && term.IsTerminal(int(stdout.Fd())) {
			return p, fmt.Errorf("a terminal can't show %s; add -o FILE%s, or redirect the output", out.Formats[0], out.Formats[0].Extension())
		}
		p.destination = func(discover.File) output.Destination { return output.Destination{Stream: cmd.OutOrStdout()} }
		return p, nil
	case named && !isFolder && !found.Single():
		return p, fmt.Errorf("%s names one file, but there are several inputs; give -o a folder", target)
	case named && !isFolder:
		if len(out.Formats) > 1 || len(out.Formats) == 1 && out.Formats[0] != format {
			return p, fmt.Errorf("%s holds %s only; give -o a folder for other formats", target, format)
		}
		out.Formats = []output.Format{format}
		p.destination = func(discover.File) output.Destination {
			return output.Destination{Base: strings.TrimSuffix(target, format.Extension())}
		}
		// Keep resume state in the cache, to avoid cluttering the folder of a single output file.
		p.stateDir = cachedStateDir(*opts)
	case err == nil && !isFolder:
		return p, fmt.Errorf("%s is not a folder, and doesn't end in a format's extension, such as .md", target)
	default:
		p.destination = func(f discover.File) output.Destination {
			return output.Destination{Base: filepath.Join(target, f.Name)}
		}
		p.folder, p.stateDir = target, filepath.Join(target, discover.StateFolder)
		p.intoInput = slices.ContainsFunc(found.Roots, func(root string) bool { return isSamePath(root, target) })
	}
	p.toFiles = true
	out.Images = cmp.Or(out.Images, engine.DefaultImages(out.Formats))
	if opts.Model.DryRun {
		return p, nil
	}
	for _, path := range found.Named {
		if _, hasOutputExtension := discover.FormatOf(path); hasOutputExtension || found.Single() {
			if info, err := os.Stat(path); err == nil {
				p.protectedInputs = append(p.protectedInputs, info)
			}
		}
	}
	if found.Single() {
		for f := range found.Files() {
			if err := p.check(p.destination(f), *opts); err != nil {
				return p, err
			}
		}
	}
	if !named || isFolder {
		return p, checkWritable(filepath.Join(target, "output"))
	}
	if checkWritable(filepath.Join(p.stateDir, "lock")) != nil {
		p.stateDir = "" // a cache that can't be written must not stop the conversion
	}
	return p, checkWritable(target)
}

// check rejects a destination that would overwrite an input.
func (p plan) check(to output.Destination, opts engine.Options) error {
	for _, input := range p.protectedInputs {
		for _, path := range to.Files(opts.Output) {
			if info, err := os.Stat(path); err == nil && os.SameFile(info, input) {
				return fmt.Errorf("%s is an input, and would be overwritten; choose another -o", path)
			}
		}
	}
	return nil
}

// isAmongInputs reports whether a file's outputs go to a folder of the user's documents,
// under names that the user didn't choose.
func (p plan) isAmongInputs(f discover.File) bool {
	return p.intoInput || p.folder != "" && isSamePath(filepath.Dir(f.Path), filepath.Dir(p.destination(f).Base))
}

// cachedStateDir holds the state of outputs that -o names as a file. It is empty without a cache.
func cachedStateDir(opts engine.Options) string {
	if opts.Model.CacheDir == "" {
		return ""
	}
	return filepath.Join(opts.Model.CacheDir, "state")
}
