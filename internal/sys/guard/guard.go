// Package guard recovers panics, so that a bug costs one page and not the whole run.
// Every goroutine that runs a stage or a model client does its work through [Do].
package guard

import "fmt"

// Do runs work, and turns a panic into an error.
func Do(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error, worth reporting with this file: %v", p)
		}
	}()
	return work()
}
