package quota

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"vlmocr/internal/vlm/provider"
	"vlmocr/vlm"
)

func TestAttemptsAreBatchedAndSurviveLostReplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ledger Ledger
		exchanges := 0
		c := NewClient(t.Context(), func(_ context.Context, req Request) (Response, error) {
			time.Sleep(time.Second)
			resp := ledger.Exchange(time.Now(), req)
			if exchanges++; exchanges%2 == 1 {
				return Response{}, errors.New("the reply was lost")
			}
			return resp, nil
		}, func(error) {})
		const attempts = 100
		var all sync.WaitGroup
		for range attempts {
			all.Go(func() {
				bill, err := c.Gate("j", 0, 0).Admit(t.Context(), provider.Attempt{WorstCost: 1, Priced: true, Timeout: time.Minute})
				if err != nil {
					t.Error(err)
					return
				}
				bill(provider.Bill{Usage: vlm.Usage{InputTokens: 1}, Cost: 0.25})
			})
		}
		all.Wait()
		if err := c.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := *ledger.Accounts["j"]; got != (Account{Requests: attempts, Input: attempts, Cost: Dollars(25)}) || exchanges > 10 {
			t.Errorf("after %d exchanges: %+v", exchanges, got)
		}
	})
}

func TestDrainWaitsForAttemptsAndBlocksNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ledger Ledger
		c := NewClient(t.Context(), func(_ context.Context, req Request) (Response, error) { return ledger.Exchange(time.Now(), req), nil }, nil)
		gate, attempt := c.Gate("j", 0, 0), provider.Attempt{WorstCost: 1, Priced: true, Timeout: time.Hour}
		bill, err := gate.Admit(t.Context(), attempt)
		if err != nil {
			t.Fatal(err)
		}
		short, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if c.Drain(short) == nil {
			t.Error("it did not wait")
		}
		short, cancel = context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := gate.Admit(short, attempt); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a later attempt: %v", err)
		}
		bill(provider.Bill{})
		if err := errors.Join(c.Drain(t.Context()), c.Flush(t.Context())); err != nil || *ledger.Accounts["j"] != (Account{Requests: 1}) {
			t.Errorf("%v, with %+v", err, ledger.Accounts["j"])
		}
	})
}

func TestWorkflowContinuesWithItsLedgerAndRejectsANewerWorker(t *testing.T) {
	env := (&testsuite.WorkflowTestSuite{}).NewTestWorkflowEnvironment()
	var rejected error
	env.RegisterDelayedCallback(func() {
		env.UpdateWorkflow(exchangeUpdate, "", &testsuite.TestUpdateCallback{OnReject: func(err error) { rejected = err }}, Request{Version: version + 1})
		env.UpdateWorkflowNoRejection(exchangeUpdate, "", t, Request{Version: version, Reservations: []Reservation{{Ticket: "a", Job: "j", WorstCost: 7}}})
		for range exchangesPerRun - 1 {
			env.UpdateWorkflowNoRejection(exchangeUpdate, "", t, Request{Version: version})
		}
	}, time.Second)
	env.ExecuteWorkflow(Workflow, Ledger{})
	next, ok := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
	if !ok {
		t.Fatalf("it ended with %v", env.GetWorkflowError())
	}
	var ledger Ledger
	if err := converter.GetDefaultDataConverter().FromPayloads(next.Input, &ledger); err != nil || ledger.Holds["a"].WorstCost != 7 || rejected == nil {
		t.Errorf("%v; it continued with %+v, and rejected with %v", err, ledger, rejected)
	}
}
