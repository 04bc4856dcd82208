package provider_test

import (
	"context"
	"errors"
	"testing"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
	"vlmocr/vlm"
)

type openGate struct{ bills int }

func (g *openGate) Admit(context.Context, provider.Attempt) (func(provider.Bill), error) {
	return func(provider.Bill) { g.bills++ }, nil
}

func TestFleetSendsNothingWithoutItsGate(t *testing.T) {
	r := rig{t, provider.OpenAI, t.TempDir()}
	s := newSession(t, provider.Config{NeedsGate: true})
	client, err := s.Client(r.endpoint(r.serve(vlmtest.Options{})), "model", priced())
	if err != nil {
		t.Fatal(err)
	}
	var gate openGate
	if _, err := client.With(provider.Shared{Gate: &gate}).Generate(t.Context(), page(1)); err != nil || gate.bills != 1 {
		t.Fatalf("with the gate: %v, and %d bills", err, gate.bills)
	}
	_, err = client.Generate(t.Context(), page(2))
	if _, stopped := errors.AsType[*vlm.StopError](err); !stopped || s.Totals().Requests != 1 {
		t.Errorf("without the gate: %v, after %d requests", err, s.Totals().Requests)
	}
}
