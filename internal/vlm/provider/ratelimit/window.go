package ratelimit

import "time"

// WindowSeconds is a minute and a margin: a request that is slow to arrive, as over a
// new connection, stays longer in the server's minute than in ours.
const WindowSeconds = 62

// Window holds the amounts of the last minute, by the Unix time of their second. The
// fleet keeps it as JSON in Temporal's histories.
type Window map[int64]int

// Expire drops the amounts that no longer count.
func (w Window) Expire(now time.Time) {
	for second := range w {
		if second < now.Unix()-WindowSeconds {
			delete(w, second)
		}
	}
}

// Earliest returns the first time, from at, when amount fits in the limit. An amount
// above the limit has to wait for an empty window.
func (w Window) Earliest(at time.Time, amount, perMinute int) time.Time {
	sum := 0
	for second, taken := range w {
		if second >= at.Unix()-WindowSeconds {
			sum += taken
		}
	}
	for sum > 0 && sum+amount > perMinute {
		sum -= w[at.Unix()-WindowSeconds]
		at = time.Unix(at.Unix()+1, 0)
	}
	return at
}

// Add counts an amount.
func (w *Window) Add(at time.Time, amount int) {
	if *w == nil {
		*w = Window{}
	}
	(*w)[at.Unix()] += amount
}

// Correct adjusts an estimate once the real amount is known, unless it has expired.
func (w Window) Correct(second int64, by int) {
	if _, counted := w[second]; counted {
		w[second] += by
	}
}
