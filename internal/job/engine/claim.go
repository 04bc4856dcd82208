package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
		if slices.Contains(ours, name) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !s.state.Recorded(name) {
			if !s.opts.Force {
				return fmt.Errorf("%s was not written by vlmocr, and would be replaced; move it, choose another -o, or replace it with --force", path)
			}
			s.warn(fmt.Sprintf("replacing %s, which was not written by vlmocr", path))
		}
		ours = append(ours, name)
	}
	if len(ours) == known {
		return nil
	}
	return s.state.SaveOutputs(ours)
}
