package quota

import (
	"time"

	"vlmocr/internal/vlm/provider/ratelimit"
)

// horizon is how far ahead a send time may be reserved, so that a worker that dies, or
// a job that is cancelled, leaves little of the rate unused.
const horizon = 4 * time.Second

// rateLimiter enforces a per-minute limit. It paces usage across the minute, because providers
// also limit by the second. The limit is passed with each amount, so jobs with different
// limits share one count.
type rateLimiter struct {
	// Next is the earliest time that pacing allows for the next amount.
	Next  time.Time        `json:"next"`
	Taken ratelimit.Window `json:"taken"`
}

// earliest returns when amount may be taken. An amount above the per-minute limit waits for an
// empty window.
func (r *rateLimiter) earliest(at time.Time, amount, perMinute int) time.Time {
	if perMinute == 0 {
		return at
	}
	if r.Next.After(at) {
		at = r.Next
	}
	return r.Taken.Earliest(at, amount, perMinute)
}

func (r *rateLimiter) take(at time.Time, amount, perMinute int) {
	r.Taken.Add(at, amount)
	if perMinute > 0 {
		r.Next = at.Add(time.Duration(float64(ratelimit.WindowSeconds*time.Second) * min(1, float64(amount)/float64(perMinute))))
	}
}
