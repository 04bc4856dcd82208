// Package quota enforces one rate limit across a fleet, and one cost cap per job.
//
// Start with [Ledger], which makes the decisions. One [Workflow] per task queue owns the
// ledger, so that it outlives any worker. Each worker's [Client] consults it before every
// attempt.
package quota

import (
	"fmt"
	"math"
	"time"

	"vlmocr/vlm"
)

// version is the format version of a Ledger and of the messages to it.
const version = 1

const (
	// billGracePeriod is how long after an attempt's timeout its bill may still arrive. After
	// that, its worker is presumed dead.
	billGracePeriod = 30 * time.Second
	// budgetPollInterval is the wait before retrying a reservation that doesn't fit under the cap.
	budgetPollInterval = 500 * time.Millisecond
	// closedRetention keeps a closed account, so that a job's last step can be retried and a
	// worker that reconnects late is rejected.
	closedRetention = 24 * time.Hour
)

// Money is in units of 1e-9 US dollars. It is an integer so that sums don't depend on their order.
type Money int64

// maxDollars keeps sums of money from overflowing.
const maxDollars = 1e9

// Dollars converts from US dollars.
func Dollars(usd float64) Money { return Money(math.Round(min(usd, maxDollars) * 1e9)) }

// USD converts to US dollars.
func (m Money) USD() float64 { return float64(m) / 1e9 }

// Request is everything that a worker has queued since its previous request.
type Request struct {
	Version      int           `json:"version"`
	ID           string        `json:"-"`
	Bills        []Bill        `json:"bills,omitempty"`
	Reservations []Reservation `json:"asks,omitempty"`
	// Close names a job that has ended.
	Close string `json:"close,omitempty"`
}

// Reservation asks for permission to send one attempt. A limit of zero means no limit.
type Reservation struct {
	Ticket    string        `json:"ticket"`
	Job       string        `json:"job"`
	Tokens    int           `json:"tokens"`
	WorstCost Money         `json:"worst,omitempty"`
	Unpriced  bool          `json:"unpriced,omitempty"`
	Timeout   time.Duration `json:"timeout"`
	Cap       Money         `json:"cap,omitempty"`
	RPM       int           `json:"rpm,omitempty"`
	TPM       int           `json:"tpm,omitempty"`
}

// Bill is the usage and cost of an attempt.
type Bill struct {
	Ticket     string `json:"ticket"`
	Unsent     bool   `json:"unsent,omitempty"`
	Unanswered bool   `json:"unanswered,omitempty"`
	Input      int    `json:"input,omitempty"`
	Output     int    `json:"output,omitempty"`
	Thinking   int    `json:"thinking,omitempty"`
	Cost       Money  `json:"cost,omitempty"`
}

// Response has a decision for each reservation, and the account that the request closed, if any.
type Response struct {
	Decisions []Decision `json:"answers,omitempty"`
	Account   Account    `json:"account,omitzero"`
}

// Decision tells the worker to wait, and then to send the attempt or, if Retry is set, to
// repeat the reservation.
type Decision struct {
	Wait  time.Duration  `json:"wait,omitempty"`
	Retry bool           `json:"again,omitempty"`
	Stop  *vlm.StopError `json:"stop,omitempty"`
}

// Account is one job's total usage and cost.
type Account struct {
	Requests int   `json:"requests"`
	Input    int   `json:"input"`
	Output   int   `json:"output"`
	Thinking int   `json:"thinking"`
	Cost     Money `json:"cost"`
	Unpriced bool  `json:"unpriced,omitempty"`
	// Unanswered counts the attempts with no reported usage. UnansweredCost is their worst-case cost.
	Unanswered     int   `json:"unanswered"`
	UnansweredCost Money `json:"forfeited"`
	// Reserved is the worst-case cost of the attempts in flight.
	Reserved Money     `json:"held"`
	Closed   time.Time `json:"closed,omitzero"`
}

// hold is the budget reserved for an attempt in flight.
type hold struct {
	Job       string `json:"job"`
	WorstCost Money  `json:"worst"`
	Tokens    int    `json:"tokens"`
	// Second, when the attempt is sent, and Expires are Unix times.
	Second  int64 `json:"second"`
	Expires int64 `json:"expires"`
}

// Ledger tracks spending and rates. It is plain data and its methods are deterministic, as a
// workflow requires. The zero value is ready to use.
type Ledger struct {
	Version  int                 `json:"version"`
	Accounts map[string]*Account `json:"accounts"`
	Holds    map[string]hold     `json:"holds"`
	Requests rateLimiter         `json:"requests"`
	Tokens   rateLimiter         `json:"tokens"`
}

// Exchange records the bills, and then decides on the reservations in order.
func (l *Ledger) Exchange(now time.Time, req Request) (resp Response) {
	if l.Accounts == nil {
		l.Version, l.Accounts, l.Holds = version, map[string]*Account{}, map[string]hold{}
	}
	withdrawn := map[string]bool{}
	for _, bill := range req.Bills {
		withdrawn[bill.Ticket] = true
		l.settle(bill)
	}
	for ticket, h := range l.Holds {
		if h.Expires < now.Unix() || h.Job == req.Close {
			l.settle(Bill{Ticket: ticket, Unanswered: true})
		}
	}
	for job, a := range l.Accounts {
		if !a.Closed.IsZero() && now.Sub(a.Closed) > closedRetention {
			delete(l.Accounts, job)
		}
	}
	l.Requests.Taken.Expire(now)
	l.Tokens.Taken.Expire(now)
	resp.Decisions = make([]Decision, len(req.Reservations))
	for i, res := range req.Reservations {
		if !withdrawn[res.Ticket] {
			resp.Decisions[i] = l.decide(now, res)
		}
	}
	if req.Close != "" {
		a := l.account(req.Close)
		a.Closed = now
		resp.Account = *a
	}
	return resp
}

func (l *Ledger) account(job string) *Account {
	if l.Accounts[job] == nil {
		l.Accounts[job] = &Account{}
	}
	return l.Accounts[job]
}

func (l *Ledger) decide(now time.Time, res Reservation) Decision {
	l.settle(Bill{Ticket: res.Ticket, Unsent: true}) // release any earlier hold, whose decision may have been lost
	a := l.account(res.Job)
	switch used := a.Cost + a.UnansweredCost; {
	case !a.Closed.IsZero():
		return Decision{Stop: &vlm.StopError{Kind: vlm.StopConfig, Message: "the job has ended"}}
	case res.Cap == 0 || used+a.Reserved+res.WorstCost <= res.Cap:
	case a.Reserved > 0:
		return Decision{Wait: budgetPollInterval, Retry: true}
	default:
		return Decision{Stop: &vlm.StopError{Kind: vlm.StopBudget, Message: fmt.Sprintf(
			"the cost cap of %g USD is reached (%.4f spent, and the next request may take %.4f); raise --max-cost, or run the same command again to resume",
			res.Cap.USD(), used.USD(), res.WorstCost.USD())}}
	}
	at := l.Tokens.earliest(l.Requests.earliest(now, 1, res.RPM), res.Tokens, res.TPM)
	if wait := at.Sub(now); wait > horizon {
		return Decision{Wait: wait - horizon/2, Retry: true}
	}
	l.Requests.take(at, 1, res.RPM)
	l.Tokens.take(at, res.Tokens, res.TPM)
	a.Reserved, a.Unpriced = a.Reserved+res.WorstCost, a.Unpriced || res.Unpriced
	l.Holds[res.Ticket] = hold{res.Job, res.WorstCost, res.Tokens, at.Unix(), at.Add(res.Timeout + billGracePeriod).Unix()}
	return Decision{Wait: at.Sub(now)}
}

// settle records a bill. It ignores a duplicate, and one whose hold has expired.
func (l *Ledger) settle(bill Bill) {
	h, held := l.Holds[bill.Ticket]
	if !held {
		return
	}
	delete(l.Holds, bill.Ticket)
	a := l.account(h.Job)
	a.Reserved -= h.WorstCost
	if bill.Unsent {
		return
	}
	a.Requests++
	if bill.Unanswered {
		a.Unanswered, a.UnansweredCost = a.Unanswered+1, a.UnansweredCost+h.WorstCost
		return
	}
	a.Input, a.Output, a.Thinking, a.Cost = a.Input+bill.Input, a.Output+bill.Output, a.Thinking+bill.Thinking, a.Cost+bill.Cost
	if used := bill.Input + bill.Output; used > 0 {
		l.Tokens.Taken.Correct(h.Second, used-h.Tokens)
	}
}
