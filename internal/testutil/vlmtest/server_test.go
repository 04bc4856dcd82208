package vlmtest_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"vlmocr/internal/testutil/vlmtest"
)

func post(t *testing.T, baseURL, model, prompt string) (status int, body string) {
	resp, err := http.Post(baseURL+"/chat/completions", "application/json",
		strings.NewReader(`{"model":"`+model+`","messages":[{"role":"user","content":"`+prompt+`"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data)
}

func TestScenarioIsChosenByPathOrModel(t *testing.T) {
	server := vlmtest.New(vlmtest.Options{})
	defer server.Close()
	for _, c := range []struct{ path, model, prompt, want string }{
		{"", "m", "a", "Scanned page"},
		{"fenced", "m", "a", "```markdown"},
		{"fenced", "m--apology", "a", "sorry"},
		{"loop.after2", "m", "a", "Scanned page"},
		{"loop.after2", "m", "b", "again and again"},
		{"no-such", "m", "a", "no scenario"},
		{"loop.twice", "m", "a", "no scenario"},
	} {
		if _, body := post(t, server.ScenarioURL("openai", c.path), c.model, c.prompt); !strings.Contains(body, c.want) {
			t.Errorf("%+v: got %s", c, body)
		}
	}
}

func TestLimitsAreEnforced(t *testing.T) {
	for _, options := range []vlmtest.Options{{RPM: 1}, {TPM: 20}, {DailyQuota: 1}} {
		server := vlmtest.New(options)
		first, _ := post(t, server.BaseURL("openai"), "m", "a")
		second, _ := post(t, server.BaseURL("openai"), "m", "b")
		server.Close()
		if first != http.StatusOK || second != http.StatusTooManyRequests {
			t.Errorf("%+v: got %d, then %d", options, first, second)
		}
	}
}
