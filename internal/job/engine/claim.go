package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/job/resume"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/output"
)

// claimOutputs notes which files a job with KeepOtherFiles is about to write, and
// refuses to replace one that no earlier run wrote. With Force it only warns.
func (s *resumeState) claimOutputs() error {
	if s == nil || !s.job.KeepOtherFiles || s.opts.Model.DryRun {
		return nil
	}
	ours := s.state.Outputs()
	known := len(ours)
	for _, path := range s.job.To.Files(s.output) {
		name := filepath.Base(path)
		if slices.Contains(ours, name) || needsMarker(path) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !s.state.Recorded(name) {
			if !s.opts.Force {
				return errNotOurs(path)
			}
			s.warnNotOurs(path)
		}
		ours = append(ours, name)
	}
	if len(ours) == known {
		return nil
	}
	return s.state.SaveOutputs(ours)
}

func errNotOurs(path string) error {
	return fmt.Errorf("%s was not written by vlmocr, and would be replaced; move it, choose another -o, or replace it with --force", path)
}

func (e *Engine) warnNotOurs(path string) {
	e.warn(fmt.Sprintf("replacing %s, which was not written by vlmocr", path))
}

func needsMarker(path string) bool {
	return resume.NeedsMarker(output.Format(strings.TrimPrefix(filepath.Ext(path), ".")))
}

// checkNotInput refuses a job that would write a PDF or a spreadsheet over its own input.
func (e *Engine) checkNotInput(job Job) error {
	for _, path := range job.To.Files(e.outputOf(job)) {
		if needsMarker(path) && !e.opts.Model.DryRun && isInput(job, path) {
			return errIsInput(path)
		}
	}
	return nil
}

func errIsInput(path string) error {
	return fmt.Errorf("%s is an input, and would be overwritten; choose another -o", path)
}

func isInput(job Job, path string) bool {
	var source os.FileInfo
	if job.Reader == nil {
		source, _ = os.Stat(job.Path)
	} else if file, ok := job.Reader.(*os.File); ok {
		source, _ = file.Stat()
	}
	info, err := os.Stat(path)
	return err == nil && source != nil && os.SameFile(source, info)
}

// isUsersDocument reports whether path is a PDF or a spreadsheet that the job must keep.
func isUsersDocument(job Job, path string) bool {
	if !job.KeepOtherFiles && !job.KeepOtherDocuments || job.StateDir == "" || !needsMarker(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && !resume.IsMarked(job.StateDir, path)
}

// checkDocuments makes the check of [Engine.writeOutput] before anything is paid for.
func (e *Engine) checkDocuments(job Job) error {
	for _, path := range job.To.Files(e.outputOf(job)) {
		if !e.opts.Force && !e.opts.Model.DryRun && isUsersDocument(job, path) {
			return errNotOurs(path)
		}
	}
	return nil
}

// writeOutput guards the writing of a PDF or a spreadsheet, and marks the file as ours.
func (e *Engine) writeOutput(job Job, path string, write func() error) error {
	switch {
	case !needsMarker(path):
		return write()
	case isInput(job, path):
		return errIsInput(path)
	case job.StateDir == "":
		return write()
	case isUsersDocument(job, path):
		if !e.opts.Force {
			return errNotOurs(path)
		}
		e.warnNotOurs(path)
	}
	return resume.WriteMarked(job.StateDir, path, write)
}

// removeOtherTables clears out the CSV files of an earlier version of the document, which had more tables.
func removeOtherTables(c conversion, summary Summary) {
	base := c.writer.To.Base
	if base == "" || c.job.StateDir == "" || !slices.Contains(c.writer.Formats, output.CSV) || summary.Status == document.StatusFailed {
		return
	}
	for n := max(summary.Tables, 1) + 1; !isInput(c.job, assetpath.Table(base, n)) && resume.RemoveMarked(c.job.StateDir, assetpath.Table(base, n)); {
		n++
	}
}
