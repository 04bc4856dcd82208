// Package quota holds a whole fleet to one rate limit, and each job to one cost cap.
//
// Start with [Book], which decides. One [Workflow] for each task queue keeps it, so
// it outlives any worker, and each worker's [Client] asks it before every attempt.
package quota

import (
	"fmt"
	"math"
	"time"

	"vlmocr/vlm"
)

// version is that of a Book, and of the messages to it.
const version = 1

const (
	// grace, past an attempt's timeout, is for its bill to arrive. After that its
	// worker is taken for dead.
	grace = 30 * time.Second
	// budgetPoll is how soon an attempt that doesn't fit the cap asks again.
	budgetPoll = 500 * time.Millisecond
	// closedFor keeps an account for a job's last step to be tried again, and for a
	// worker that was cut off to be turned away.
	closedFor = 24 * time.Hour
)

// Money is in 1e-9 US dollars, so that a sum doesn't depend on its order.
type Money int64

// maxDollars keeps sums of money from overflowing.
const maxDollars = 1e9

// Dollars converts from US dollars.
func Dollars(usd float64) Money { return Money(math.Round(min(usd, maxDollars) * 1e9)) }

// USD converts to US dollars.
func (m Money) USD() float64 { return float64(m) / 1e9 }

// Request is all that a worker has had to say since its last one.
type Request struct {
	Version int    `json:"version"`
	ID      string `json:"-"`
	Bills   []Bill `json:"bills,omitempty"`
	Asks    []Ask  `json:"asks,omitempty"`
	// Close names a job that has ended.
	Close string `json:"close,omitempty"`
}

// Ask is for leave to send one attempt. Limits of zero are none.
type Ask struct {
	Ticket   string        `json:"ticket"`
	Job      string        `json:"job"`
	Tokens   int           `json:"tokens"`
	Worst    Money         `json:"worst,omitempty"`
	Unpriced bool          `json:"unpriced,omitempty"`
	Timeout  time.Duration `json:"timeout"`
	Cap      Money         `json:"cap,omitempty"`
	RPM      int           `json:"rpm,omitempty"`
	TPM      int           `json:"tpm,omitempty"`
}

// Bill is what came of an attempt.
type Bill struct {
	Ticket     string `json:"ticket"`
	Unsent     bool   `json:"unsent,omitempty"`
	Unanswered bool   `json:"unanswered,omitempty"`
	Input      int    `json:"input,omitempty"`
	Output     int    `json:"output,omitempty"`
	Thinking   int    `json:"thinking,omitempty"`
	Cost       Money  `json:"cost,omitempty"`
}

// Response has an answer for each ask, and the account that was closed.
type Response struct {
	Answers []Answer `json:"answers,omitempty"`
	Account Account  `json:"account,omitzero"`
}

// Answer says to wait, and then to send the attempt or, with Again, to ask again.
type Answer struct {
	Wait  time.Duration  `json:"wait,omitempty"`
	Again bool           `json:"again,omitempty"`
	Stop  *vlm.StopError `json:"stop,omitempty"`
}

// Account is one job's bill.
type Account struct {
	Requests int   `json:"requests"`
	Input    int   `json:"input"`
	Output   int   `json:"output"`
	Thinking int   `json:"thinking"`
	Cost     Money `json:"cost"`
	Unpriced bool  `json:"unpriced,omitempty"`
	// Unanswered attempts brought no bill, and Forfeited is their worst case.
	Unanswered int   `json:"unanswered"`
	Forfeited  Money `json:"forfeited"`
	// Held is the worst case of the attempts in flight.
	Held   Money     `json:"held"`
	Closed time.Time `json:"closed,omitzero"`
}

// hold is an attempt in flight.
type hold struct {
	Job    string `json:"job"`
	Worst  Money  `json:"worst"`
	Tokens int    `json:"tokens"`
	// Second, in which it leaves, and Expires are Unix times.
	Second  int64 `json:"second"`
	Expires int64 `json:"expires"`
}

// Book is plain data, and what it does depends on nothing but its arguments, as a
// workflow needs. The zero value is ready.
type Book struct {
	Version  int                 `json:"version"`
	Accounts map[string]*Account `json:"accounts"`
	Holds    map[string]hold     `json:"holds"`
	Requests rate                `json:"requests"`
	Tokens   rate                `json:"tokens"`
}

// Exchange books the bills, and then answers the asks in order.
func (b *Book) Exchange(now time.Time, req Request) (resp Response) {
	if b.Accounts == nil {
		b.Version, b.Accounts, b.Holds = version, map[string]*Account{}, map[string]hold{}
	}
	withdrawn := map[string]bool{}
	for _, bill := range req.Bills {
		withdrawn[bill.Ticket] = true
		b.settle(bill)
	}
	for ticket, h := range b.Holds {
		if h.Expires < now.Unix() || h.Job == req.Close {
			b.settle(Bill{Ticket: ticket, Unanswered: true})
		}
	}
	for job, a := range b.Accounts {
		if !a.Closed.IsZero() && now.Sub(a.Closed) > closedFor {
			delete(b.Accounts, job)
		}
	}
	b.Requests.Taken.Expire(now)
	b.Tokens.Taken.Expire(now)
	resp.Answers = make([]Answer, len(req.Asks))
	for i, ask := range req.Asks {
		if !withdrawn[ask.Ticket] {
			resp.Answers[i] = b.answer(now, ask)
		}
	}
	if req.Close != "" {
		a := b.account(req.Close)
		a.Closed = now
		resp.Account = *a
	}
	return resp
}

func (b *Book) account(job string) *Account {
	if b.Accounts[job] == nil {
		b.Accounts[job] = &Account{}
	}
	return b.Accounts[job]
}

func (b *Book) answer(now time.Time, ask Ask) Answer {
	b.settle(Bill{Ticket: ask.Ticket, Unsent: true}) // the answer to an earlier ask may have been lost
	a := b.account(ask.Job)
	switch used := a.Cost + a.Forfeited; {
	case !a.Closed.IsZero():
		return Answer{Stop: &vlm.StopError{Kind: vlm.StopConfig, Message: "the job has ended"}}
	case ask.Cap == 0 || used+a.Held+ask.Worst <= ask.Cap:
	case a.Held > 0:
		return Answer{Wait: budgetPoll, Again: true}
	default:
		return Answer{Stop: &vlm.StopError{Kind: vlm.StopBudget, Message: fmt.Sprintf(
			"the cost cap of %g USD is reached (%.4f spent, and the next request may take %.4f); raise --max-cost, or run the same command again to carry on",
			ask.Cap.USD(), used.USD(), ask.Worst.USD())}}
	}
	at := b.Tokens.earliest(b.Requests.earliest(now, 1, ask.RPM), ask.Tokens, ask.TPM)
	if wait := at.Sub(now); wait > horizon {
		return Answer{Wait: wait - horizon/2, Again: true}
	}
	b.Requests.take(at, 1, ask.RPM)
	b.Tokens.take(at, ask.Tokens, ask.TPM)
	a.Held, a.Unpriced = a.Held+ask.Worst, a.Unpriced || ask.Unpriced
	b.Holds[ask.Ticket] = hold{ask.Job, ask.Worst, ask.Tokens, at.Unix(), at.Add(ask.Timeout + grace).Unix()}
	return Answer{Wait: at.Sub(now)}
}

// settle passes over a bill that came twice, or after its hold was forfeited.
func (b *Book) settle(bill Bill) {
	h, held := b.Holds[bill.Ticket]
	if !held {
		return
	}
	delete(b.Holds, bill.Ticket)
	a := b.account(h.Job)
	a.Held -= h.Worst
	if bill.Unsent {
		return
	}
	a.Requests++
	if bill.Unanswered {
		a.Unanswered, a.Forfeited = a.Unanswered+1, a.Forfeited+h.Worst
		return
	}
	a.Input, a.Output, a.Thinking, a.Cost = a.Input+bill.Input, a.Output+bill.Output, a.Thinking+bill.Thinking, a.Cost+bill.Cost
	if used := bill.Input + bill.Output; used > 0 {
		b.Tokens.Taken.Correct(h.Second, used-h.Tokens)
	}
}
