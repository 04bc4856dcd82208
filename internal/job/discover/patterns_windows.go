package discover

import "path/filepath"

// expandPatterns does what a Unix shell would have done for arguments such as *.pdf. A pattern
// that matches nothing stays, so that it is reported as missing.
func expandPatterns(paths []string) (expanded []string) {
	for _, path := range paths {
		matches, _ := filepath.Glob(path)
		if exists(path) || len(matches) == 0 {
			matches = []string{path}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}
