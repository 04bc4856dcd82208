// Package startup tunes the Go runtime for a command. It imports so little that it is
// initialised before the large libraries are, whose own set-up would otherwise start two collections.
package startup

import "vlmocr/internal/sys/memory"

func init() { memory.TuneCollector() }
