// Package guard recovers panics, so that a bug costs one page and not the whole run.
// Every goroutine that runs a stage or a model client does its work through [Do].
package guard

import (
	"fmt"
	"runtime"
)

// Do runs work, and turns a panic into an error.
func Do(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error, worth reporting with this file: %v", p)
		}
	}()
	growStack()
	return work()
}

// workStackBytes, rounded up to a power of two, is the stack that most stages need.
const workStackBytes = 12 << 10

// growStack enlarges a new goroutine's stack in one step. Go would double it several times
// during the work, and adjust every frame each time.
//
//go:noinline
func growStack() {
	var room [workStackBytes]byte
	runtime.KeepAlive(&room)
}
