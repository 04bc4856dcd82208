package quota

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"vlmocr/vlm"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func (l *Ledger) reserve(now time.Time, res Reservation) Decision {
	return l.Exchange(now, Request{Reservations: []Reservation{res}}).Decisions[0]
}

// reload round-trips a ledger through JSON, as happens when its workflow continues as new.
func reload(t *testing.T, l *Ledger) *Ledger {
	data, err := json.Marshal(l)
	var again Ledger
	if err != nil || json.Unmarshal(data, &again) != nil {
		t.Fatalf("%v: %s", err, data)
	}
	return &again
}

func TestNoMinuteExceedsTheLimits(t *testing.T) {
	for _, limit := range []struct{ rpm, tpm int }{{1, 0}, {7, 0}, {600, 0}, {0, 10_000}, {0, 1_000_000}, {100, 150_000}} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			type sent struct {
				at     time.Time
				tokens int
			}
			var log []sent
			random, ledger, now := rand.New(rand.NewPCG(1, 2)), &Ledger{}, epoch
			const minutes = 10
			for now.Before(epoch.Add(minutes * time.Minute)) {
				tokens := 500 + random.IntN(3000)
				res := Reservation{Ticket: fmt.Sprint(len(log)), Job: fmt.Sprint("job", random.IntN(3)), Tokens: tokens, RPM: limit.rpm, TPM: limit.tpm}
				if a := ledger.reserve(now, res); a.Retry {
					now = now.Add(a.Wait)
				} else {
					log = append(log, sent{now.Add(a.Wait), tokens})
				}
				if random.IntN(200) == 0 {
					ledger = reload(t, ledger)
				}
			}
			total := 0
			for i, first := range log {
				requests, tokens := 0, 0
				for _, s := range log[i:] {
					if s.at.Sub(first.at) <= time.Minute {
						requests, tokens = requests+1, tokens+s.tokens
					}
				}
				if limit.rpm > 0 && requests > limit.rpm || limit.tpm > 0 && tokens > limit.tpm {
					t.Fatalf("the minute from %s has %d requests and %d tokens", first.at, requests, tokens)
				}
				total += first.tokens
			}
			const leastUse = 0.7
			if !(limit.rpm > 0 && float64(len(log)) >= leastUse*minutes*float64(limit.rpm) || limit.tpm > 0 && float64(total) >= leastUse*minutes*float64(limit.tpm)) {
				t.Errorf("only %d requests and %d tokens were let through", len(log), total)
			}
		})
	}
}

func TestBilledTokensReplaceTheEstimate(t *testing.T) {
	var ledger Ledger
	ledger.reserve(epoch, Reservation{Ticket: "a", Job: "j", Tokens: 10, TPM: 1000})
	ledger.Exchange(epoch, Request{Bills: []Bill{{Ticket: "a", Input: 500, Output: 495}}})
	if a := ledger.reserve(epoch.Add(time.Second), Reservation{Ticket: "b", Job: "j", Tokens: 10, TPM: 1000}); !a.Retry || a.Wait < 50*time.Second {
		t.Errorf("the minute is full, but the decision is %+v", a)
	}
}

func TestCostCapIsEnforcedWhenAWorkerDies(t *testing.T) {
	ledger := &Ledger{}
	reserve := func(now time.Time, ticket string) Decision {
		return ledger.reserve(now, Reservation{Ticket: ticket, Job: "j", WorstCost: 40, Cap: 100, Timeout: time.Minute})
	}
	for _, ticket := range []string{"dead", "live", "live"} { // a reservation may be sent twice
		if a := reserve(epoch, ticket); a != (Decision{}) {
			t.Fatalf("%s: %+v", ticket, a)
		}
	}
	if a := reserve(epoch, "third"); !a.Retry {
		t.Fatalf("120 of 100 were reserved: %+v", a)
	}
	if a := ledger.reserve(epoch, Reservation{Ticket: "other", Job: "other", WorstCost: 40, Cap: 100}); a != (Decision{}) {
		t.Errorf("another job shares the cap: %+v", a)
	}
	bill := Bill{Ticket: "live", Input: 1, Output: 2, Cost: 30}
	ledger.Exchange(epoch, Request{Bills: []Bill{bill, bill}})
	ledger = reload(t, ledger)
	if a := reserve(epoch.Add(time.Minute), "third"); !a.Retry {
		t.Fatalf("the dead worker's hold was released: %+v", a)
	}
	later := epoch.Add(time.Minute + 2*billGracePeriod)
	if a := reserve(later, "third"); a.Stop == nil || a.Stop.Kind != vlm.StopBudget {
		t.Fatalf("with 70 spent: %+v", a)
	}
	want := Account{Requests: 2, Input: 1, Output: 2, Cost: 30, Unanswered: 1, UnansweredCost: 40, Closed: later}
	for range 2 {
		if got := ledger.Exchange(later, Request{Close: "j"}).Account; got != want {
			t.Errorf("closed with %+v", got)
		}
	}
	if a := ledger.reserve(later, Reservation{Ticket: "late", Job: "j"}); a.Stop == nil {
		t.Errorf("an ended job may still spend: %+v", a)
	}
	if ledger.Exchange(later.Add(2*closedRetention), Request{}); ledger.Accounts["j"] != nil || len(ledger.Holds)+len(ledger.Tokens.Taken) > 0 {
		t.Errorf("the ledger keeps %+v", ledger)
	}
}

func TestWithdrawnReservationIsReleased(t *testing.T) {
	var ledger Ledger
	ledger.Exchange(epoch, Request{Reservations: []Reservation{{Ticket: "a", Job: "j", WorstCost: 5}}, Bills: []Bill{{Ticket: "a", Unsent: true}}})
	if got := ledger.Exchange(epoch, Request{Close: "j"}).Account; got != (Account{Closed: epoch}) {
		t.Errorf("closed with %+v", got)
	}
}
