package quota

import "time"

const (
	// window, in seconds, is a minute and a margin for the way from the book to the
	// worker, and from there to the provider.
	window = 62
	// horizon is as far ahead as leave is given, so that a worker that dies, or a job
	// that is cancelled, leaves little of the rate unused.
	horizon = 4 * time.Second
)

// rate holds a quantity to so much a minute. It spreads it over the minute, as
// providers count by the second too. The limit comes with each amount, so jobs with
// different limits count against each other.
type rate struct {
	// Next is when the last amount's share of the minute is over.
	Next time.Time `json:"next"`
	// Taken has the amounts of each second, by its Unix time.
	Taken map[int64]int `json:"taken"`
}

func (r *rate) forget(now time.Time) {
	for second := range r.Taken {
		if second < now.Unix()-window {
			delete(r.Taken, second)
		}
	}
}

// earliest is when amount may be taken. More than a minute's worth goes alone.
func (r *rate) earliest(at time.Time, amount, perMinute int) time.Time {
	if perMinute == 0 {
		return at
	}
	if r.Next.After(at) {
		at = r.Next
	}
	sum := 0
	for second, taken := range r.Taken {
		if second >= at.Unix()-window {
			sum += taken
		}
	}
	for sum > 0 && sum+amount > perMinute {
		sum -= r.Taken[at.Unix()-window]
		at = time.Unix(at.Unix()+1, 0)
	}
	return at
}

func (r *rate) take(at time.Time, amount, perMinute int) {
	if r.Taken == nil {
		r.Taken = map[int64]int{}
	}
	r.Taken[at.Unix()] += amount
	if perMinute > 0 {
		r.Next = at.Add(time.Duration(float64(window*time.Second) * min(1, float64(amount)/float64(perMinute))))
	}
}

// correct replaces an estimate with what was used, unless that is over a minute ago.
func (r *rate) correct(second int64, by int) {
	if _, counted := r.Taken[second]; counted {
		r.Taken[second] += by
	}
}
