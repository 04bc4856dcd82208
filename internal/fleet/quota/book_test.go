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

func (b *Book) ask(now time.Time, ask Ask) Answer {
	return b.Exchange(now, Request{Asks: []Ask{ask}}).Answers[0]
}

// reload is what a book goes through when its workflow continues as new.
func reload(t *testing.T, b *Book) *Book {
	data, err := json.Marshal(b)
	var again Book
	if err != nil || json.Unmarshal(data, &again) != nil {
		t.Fatalf("%v: %s", err, data)
	}
	return &again
}

func TestNoMinuteHoldsMoreThanTheLimits(t *testing.T) {
	for _, limit := range []struct{ rpm, tpm int }{{1, 0}, {7, 0}, {600, 0}, {0, 10_000}, {0, 1_000_000}, {100, 150_000}} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			type sent struct {
				at     time.Time
				tokens int
			}
			var log []sent
			random, book, now := rand.New(rand.NewPCG(1, 2)), &Book{}, epoch
			const minutes = 10
			for now.Before(epoch.Add(minutes * time.Minute)) {
				tokens := 500 + random.IntN(3000)
				ask := Ask{Ticket: fmt.Sprint(len(log)), Job: fmt.Sprint("job", random.IntN(3)), Tokens: tokens, RPM: limit.rpm, TPM: limit.tpm}
				if a := book.ask(now, ask); a.Again {
					now = now.Add(a.Wait)
				} else {
					log = append(log, sent{now.Add(a.Wait), tokens})
				}
				if random.IntN(200) == 0 {
					book = reload(t, book)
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

func TestTokensCountAsTheyWereBilled(t *testing.T) {
	var book Book
	book.ask(epoch, Ask{Ticket: "a", Job: "j", Tokens: 10, TPM: 1000})
	book.Exchange(epoch, Request{Bills: []Bill{{Ticket: "a", Input: 500, Output: 495}}})
	if a := book.ask(epoch.Add(time.Second), Ask{Ticket: "b", Job: "j", Tokens: 10, TPM: 1000}); !a.Again || a.Wait < 50*time.Second {
		t.Errorf("the minute is full, but the answer is %+v", a)
	}
}

func TestTheCapHoldsWhenAWorkerDies(t *testing.T) {
	book := &Book{}
	ask := func(now time.Time, ticket string) Answer {
		return book.ask(now, Ask{Ticket: ticket, Job: "j", Worst: 40, Cap: 100, Timeout: time.Minute})
	}
	for _, ticket := range []string{"dead", "live", "live"} { // an ask may be sent twice
		if a := ask(epoch, ticket); a != (Answer{}) {
			t.Fatalf("%s: %+v", ticket, a)
		}
	}
	if a := ask(epoch, "third"); !a.Again {
		t.Fatalf("120 of 100 were set aside: %+v", a)
	}
	if a := book.ask(epoch, Ask{Ticket: "other", Job: "other", Worst: 40, Cap: 100}); a != (Answer{}) {
		t.Errorf("another job shares the cap: %+v", a)
	}
	bill := Bill{Ticket: "live", Input: 1, Output: 2, Cost: 30}
	book.Exchange(epoch, Request{Bills: []Bill{bill, bill}})
	book = reload(t, book)
	if a := ask(epoch.Add(time.Minute), "third"); !a.Again {
		t.Fatalf("the dead worker's hold was let go: %+v", a)
	}
	later := epoch.Add(time.Minute + 2*grace)
	if a := ask(later, "third"); a.Stop == nil || a.Stop.Kind != vlm.StopBudget {
		t.Fatalf("with 70 spent: %+v", a)
	}
	want := Account{Requests: 2, Input: 1, Output: 2, Cost: 30, Unanswered: 1, Forfeited: 40, Closed: later}
	for range 2 {
		if got := book.Exchange(later, Request{Close: "j"}).Account; got != want {
			t.Errorf("closed with %+v", got)
		}
	}
	if a := book.ask(later, Ask{Ticket: "late", Job: "j"}); a.Stop == nil {
		t.Errorf("an ended job may still spend: %+v", a)
	}
	if book.Exchange(later.Add(2*closedFor), Request{}); book.Accounts["j"] != nil || len(book.Holds)+len(book.Tokens.Taken) > 0 {
		t.Errorf("the book keeps %+v", book)
	}
}

func TestAnAskThatWasWithdrawnHoldsNothing(t *testing.T) {
	var book Book
	book.Exchange(epoch, Request{Asks: []Ask{{Ticket: "a", Job: "j", Worst: 5}}, Bills: []Bill{{Ticket: "a", Unsent: true}}})
	if got := book.Exchange(epoch, Request{Close: "j"}).Account; got != (Account{Closed: epoch}) {
		t.Errorf("closed with %+v", got)
	}
}
