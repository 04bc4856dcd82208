package provider_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
	"vlmocr/vlm"
)

func resolveVertex(baseURL string, variables map[string]string) (provider.Endpoint, error) {
	ep, _, err := provider.Resolve(provider.Vertex, baseURL, func(name string) string { return variables[name] })
	return ep, err
}

func TestVertexCredentials(t *testing.T) {
	const file, project, location = "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"
	r := rig{T: t}
	server := r.serve(vlmtest.Options{})
	account := func(scenario string) string { return writeFile(t, server.ServiceAccount(scenario)) }
	for name, c := range map[string]struct {
		variables map[string]string
		want      string
		tokens    int
	}{
		"service account": {map[string]string{file: account("")}, "/v1beta1/projects/test-project/locations/global/publishers/google/models/m:generateContent, quota ", 1},
		"other project":   {map[string]string{file: account(""), project: "p", location: "eu"}, "/v1beta1/projects/p/locations/eu/publishers/", 1},
		"user":            {map[string]string{file: writeFile(t, server.UserAccount())}, "quota test-project", 1},
		"key":             {map[string]string{"VERTEX_API_KEY": testKey}, "/v1beta1/publishers/google/models/m:generateContent", 0},
		"nothing":         {nil, "config: 127.0.0.1", 0},
		"revoked":         {map[string]string{file: account("revoked")}, "config: cannot get an access token", 0},
		"service down":    {map[string]string{file: account("server-error")}, "failed: cannot reach Google's token service", 0},
		"missing file":    {map[string]string{file: filepath.Join(t.TempDir(), "none")}, "no such file or directory); set " + file, 0},
		"other file":      {map[string]string{file: writeFile(t, []byte("{}"))}, "not a Google credentials file", 0},
		"no project":      {map[string]string{file: writeFile(t, []byte(strings.Replace(string(server.UserAccount()), vlmtest.Project, "", 1)))}, "set " + project, 0},
		"bad location":    {map[string]string{file: account(""), location: "example.com/"}, "is not a valid location", 0},
	} {
		t.Run(name, func(t *testing.T) {
			before, s := server.Tally(), newSession(t, provider.Config{})
			ep, err := resolveVertex(server.URL, c.variables)
			var client vlm.Client
			if err == nil {
				client, err = s.Client(ep, "m", priced())
			}
			if err == nil {
				err = readPages(t.Context(), client, 3)[0]
			}
			got, after := fmt.Sprint(errorClass(err), ": ", err), server.Tally()
			if err == nil {
				last := after.Requests[len(after.Requests)-1]
				got = last.Path + ", quota " + last.Header.Get("X-Goog-User-Project")
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
			equal(t, "access tokens and unanswered requests", [2]int{after.AccessTokens - before.AccessTokens, s.Totals().Unanswered}, [2]int{c.tokens, 0})
		})
	}
}

func TestVertexLocationSetsHostAndPrice(t *testing.T) {
	for location, want := range map[string]string{
		"": "aiplatform.googleapis.com 1.00", "global": "aiplatform.googleapis.com 1.00",
		"eu": "aiplatform.eu.rep.googleapis.com 1.10", "europe-west4": "europe-west4-aiplatform.googleapis.com 1.10",
	} {
		ep, err := resolveVertex("", map[string]string{"GOOGLE_APPLICATION_CREDENTIALS": "never-read", "GOOGLE_CLOUD_LOCATION": location})
		equal(t, "error", err, nil)
		equal(t, "host and price", fmt.Sprintf("%s %.2f", ep.Host(), ep.Price(priced().Price).Input), want)
	}
}
