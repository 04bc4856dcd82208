package ratelimit

import (
	"time"

	"golang.org/x/time/rate"
)

// window is a minute and a margin: a request that is slow to arrive, as over a
// new connection, stays longer in the server's minute than in ours.
const window = 62 * time.Second

// meter holds a quantity to so much a minute. A nil meter has no limit.
//
// The bucket spreads it over the minute, as providers count by the second too.
// A bucket alone lets a minute's worth and its burst through, so the charges of
// the last minute are also added up.
type meter struct {
	perMinute int
	bucket    *rate.Limiter
	charges   []*charge
	sum       int
}

type charge struct {
	at      time.Time
	amount  int
	expired bool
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
	for len(m.charges) > 0 && now.Sub(m.charges[0].at) >= window {
		m.sum -= m.charges[0].amount
		m.charges[0].expired = true
		m.charges = m.charges[1:]
	}
	if len(m.charges) > 0 && m.sum+amount > m.perMinute {
		return window - now.Sub(m.charges[0].at)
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
	c := &charge{at: now, amount: amount}
	m.charges = append(m.charges, c)
	m.sum += amount
	return c
}

// correct replaces an estimate with what was used.
func (m *meter) correct(c *charge, amount int) {
	if m != nil && !c.expired {
		m.sum += amount - c.amount
		c.amount = amount
	}
}
