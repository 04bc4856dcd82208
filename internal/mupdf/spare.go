package mupdf

import "sync/atomic"

// spare delivers the worker that [Prestart] started, or nil if that failed.
var spare atomic.Pointer[chan *process]

// Prestart starts a worker in the background, for the first pool that needs one. A command
// that is about to read a PDF can finish its own start-up meanwhile. An unused worker ends
// with this process.
func Prestart() {
	started := make(chan *process, 1)
	if spare.CompareAndSwap(nil, &started) {
		go func() {
			p, _ := startProcess("") // the pool will meet any error again
			started <- p
		}()
	}
}

// takeProcess returns the spare worker if it will do, or starts one.
func takeProcess(executable string) (*process, error) {
	if executable == "" {
		if started := spare.Swap(nil); started != nil {
			if p := <-*started; p != nil {
				return p, nil
			}
		}
	}
	return startProcess(executable)
}
