package ratelimit

import (
	"time"

	"golang.org/x/time/rate"
)

// meter limits a quantity per minute. A nil meter has no limit.
//
// The bucket spreads it over the minute, as providers count by the second too.
// A bucket alone lets a minute's worth and its burst through, so the charges of
// the last minute are also added up.
type meter struct {
	perMinute int
	bucket    *rate.Limiter
	taken     Window
}

type charge struct {
	at     time.Time
	amount int
}

func newMeter(perMinute int) *meter {
	if perMinute <= 0 {
		return nil
	}
	perSecond := float64(perMinute) / time.Minute.Seconds()
	return &meter{perMinute: perMinute, bucket: rate.NewLimiter(rate.Limit(perSecond), max(1, int(perSecond)))}
}

// delay is how long to wait before asking again, or zero if amount may be taken.
// More than the burst goes on a full bucket; more than a minute's worth goes alone.
func (m *meter) delay(now time.Time, amount int) time.Duration {
	if m == nil {
		return 0
	}
	m.taken.Expire(now)
	if wait := m.taken.Earliest(now, amount, m.perMinute).Sub(now); wait > 0 {
		return wait
	}
	lack := float64(min(amount, m.bucket.Burst())) - m.bucket.TokensAt(now)
	return max(0, time.Duration(lack/float64(m.bucket.Limit())*float64(time.Second)))
}

func (m *meter) take(now time.Time, amount int) *charge {
	if m == nil {
		return nil
	}
	// The bucket refuses more than its burst at once, but it can run into debt.
	for left := min(amount, m.perMinute); left > 0; left -= m.bucket.Burst() {
		m.bucket.ReserveN(now, min(left, m.bucket.Burst()))
	}
	m.taken.Add(now, amount)
	return &charge{at: now, amount: amount}
}

// correct replaces an estimate with what was used.
func (m *meter) correct(c *charge, amount int) {
	if m != nil {
		m.taken.Correct(c.at.Unix(), amount-c.amount)
	}
}
