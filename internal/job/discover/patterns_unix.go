//go:build unix

package discover

// expandPatterns has nothing to do, as the shell has expanded them.
func expandPatterns(paths []string) []string { return paths }
