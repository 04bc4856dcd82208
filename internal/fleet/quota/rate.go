package quota

import (
	"time"

	"vlmocr/internal/vlm/provider/ratelimit"
)

// horizon is how far ahead a send time may be reserved, so that a worker that dies, or
// a job that is cancelled, leaves little of the rate unused.
const horizon = 4 * time.Second

// rate holds a quantity to so much a minute. It spreads it over the minute, as
// providers count by the second too. The limit comes with each amount, so jobs with
// different limits count against each other.
type rate struct {
	// Next is when the last amount's share of the minute is over.
	Next  time.Time        `json:"next"`
	Taken ratelimit.Window `json:"taken"`
}

// earliest is when amount may be taken. More than a minute's worth goes alone.
func (r *rate) earliest(at time.Time, amount, perMinute int) time.Time {
	if perMinute == 0 {
		return at
	}
	if r.Next.After(at) {
		at = r.Next
	}
	return r.Taken.Earliest(at, amount, perMinute)
}

func (r *rate) take(at time.Time, amount, perMinute int) {
	r.Taken.Add(at, amount)
	if perMinute > 0 {
		r.Next = at.Add(time.Duration(float64(ratelimit.WindowSeconds*time.Second) * min(1, float64(amount)/float64(perMinute))))
	}
}
