package sdk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"google.golang.org/genai"

	"vlmocr/vlm"
)

// The variables that configure Vertex AI, as Google's own tools name them.
const (
	CredentialsVariable = "GOOGLE_APPLICATION_CREDENTIALS"
	ProjectVariable     = "GOOGLE_CLOUD_PROJECT"
	LocationVariable    = "GOOGLE_CLOUD_LOCATION"
)

// GlobalLocation lets Google choose the region. It is the default, and the cheapest.
const GlobalLocation = "global"

const (
	vertexVersion = "v1beta1"
	cloudScope    = "https://www.googleapis.com/auth/cloud-platform"
)

// Cloud is a Google Cloud account. Without a credentials file, the API key is used.
type Cloud struct {
	CredentialsFile string
	// Project defaults to the one in the file, and Location to [GlobalLocation].
	Project, Location string
}

// VertexBaseURL is the address that serves a location.
func VertexBaseURL(location string) string {
	switch location {
	case "", GlobalLocation:
		return Lookup(Vertex).BaseURL
	case "us", "eu":
		return "https://aiplatform." + location + ".rep.googleapis.com"
	}
	return "https://" + location + "-aiplatform.googleapis.com"
}

// vertex is Gemini's wire format at another path, with other credentials.
type vertex struct {
	*gemini
	secrets *secrets
	// tokens is nil without a credentials file.
	tokens       auth.TokenProvider
	quotaProject string
}

func newVertex(o Options, address Address, secrets *secrets) (*vertex, error) {
	v := &vertex{secrets: secrets}
	config := genai.ClientConfig{
		Backend: genai.BackendVertexAI, Project: o.Cloud.Project, Location: cmp.Or(o.Cloud.Location, GlobalLocation),
		HTTPOptions: genai.HTTPOptions{APIVersion: vertexVersion},
	}
	if path := o.Cloud.CredentialsFile; path != "" {
		project, err := v.loadCredentials(path, o.Transport)
		if err != nil {
			return nil, fmt.Errorf("cannot use the credentials in %s (%w); set %s to a service account's key file, "+
				"or to the file that \"gcloud auth application-default login\" writes", path, err, CredentialsVariable)
		}
		if config.Project = cmp.Or(config.Project, project); config.Project == "" {
			return nil, fmt.Errorf("the credentials in %s name no project; set %s", path, ProjectVariable)
		}
	}
	if config.Project == "" {
		// An API key implies its project. The scope keeps this placeholder out of the path.
		config.Project, config.HTTPOptions.BaseURLResourceScope = "unused", genai.ResourceScopeCollection
	}
	v.gemini = &gemini{options: o, sdk: lazyGenAI(o, address, config)}
	return v, nil
}

// loadCredentials reads the named file. No other source of credentials is searched.
func (v *vertex) loadCredentials(path string, transport http.RoundTripper) (project string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", errors.Unwrap(err) // The caller names the path.
	}
	var file struct {
		Type         credentials.CredType `json:"type"`
		Project      string               `json:"project_id"`
		QuotaProject string               `json:"quota_project_id"`
		TokenURL     string               `json:"token_uri"`
	}
	if json.Unmarshal(data, &file) != nil || file.Type == "" {
		return "", errors.New("it is not a Google credentials file")
	}
	creds, err := credentials.NewCredentialsFromJSON(file.Type, data, &credentials.DetectOptions{
		Scopes: []string{cloudScope}, TokenURL: file.TokenURL, Client: &http.Client{Transport: transport}, DisableAsyncRefresh: true,
	})
	if err != nil {
		return "", err
	}
	v.tokens, v.quotaProject = creds, file.QuotaProject
	return cmp.Or(file.Project, file.QuotaProject), nil
}

func (v *vertex) generate(ctx context.Context, req vlm.Request, x *exchange) (vlm.Reply, error) {
	x.headers = map[string]string{}
	if v.tokens != nil {
		token, err := v.tokens.Token(ctx)
		if err != nil {
			return vlm.Reply{}, tokenError{v.classifyTokenError(err)}
		}
		v.secrets.add(token.Value)
		x.headers["Authorization"] = "Bearer " + token.Value
	}
	if v.quotaProject != "" {
		x.headers["X-Goog-User-Project"] = v.quotaProject
	}
	if v.options.Flex {
		x.headers["X-Vertex-AI-LLM-Request-Type"], x.headers["X-Vertex-AI-LLM-Shared-Request-Type"] = "shared", "flex"
	}
	return v.gemini.generate(ctx, req, x)
}

// tokenError holds the classified error of a request that was never sent, for lack of a token.
type tokenError struct{ error }

func (v *vertex) classifyTokenError(err error) error {
	cause := v.secrets.quote(err.Error())
	refusal, answered := errors.AsType[*auth.Error](err)
	_, unreachable := errors.AsType[net.Error](err)
	if unreachable || answered && (refusal.Temporary() || refusal.Response != nil && refusal.Response.StatusCode >= http.StatusInternalServerError) {
		return &Error{Kind: Unreachable, Message: fmt.Sprintf("cannot reach Google's token service (%s); check the network", cause)}
	}
	return &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf("cannot get an access token (%s); check %s", cause, CredentialsVariable)}
}
