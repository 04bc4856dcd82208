package engine

import "sync"

// progress counts pages for a callback, which may be nil.
type progress struct {
	report func(Progress)

	mu    sync.Mutex
	count Progress
}

func (p *progress) advance(done, known int) {
	if p == nil || p.report == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count.PagesDone += done
	p.count.PagesKnown += known
	p.report(p.count)
}

// advance reports to the engine's callback, and to the job's.
func (e *Engine) advance(c conversion, done, known int) {
	e.progress.advance(done, known)
	c.progress.advance(done, known)
}
