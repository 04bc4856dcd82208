package vlmtest

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/url"
	"sync"
)

const (
	tokenPath = "/token"
	// Project is the one that the credentials files name.
	Project = "test-project"
)

var privateKey = sync.OnceValue(func() string {
	key, err := rsa.GenerateKey(rand.Reader, 1024) // The smallest that Go accepts, as it is the quickest.
	if err != nil {
		panic(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
})

// ServiceAccount is a Google credentials file that gets its tokens from this server.
// The token is Options.Key. The scenario is "", "revoked" or "server-error".
func (s *Server) ServiceAccount(scenario string) []byte {
	return []byte(marshal(object{
		"type": "service_account", "project_id": Project, "client_email": "test@example.com",
		"private_key": privateKey(), "token_uri": s.ScenarioURL(string(Vertex), scenario) + tokenPath,
	}))
}

// UserAccount is like [Server.ServiceAccount], in the form that gcloud's login writes.
func (s *Server) UserAccount() []byte {
	return []byte(marshal(object{
		"type": "authorized_user", "quota_project_id": Project, "client_id": "id", "client_secret": "secret",
		"refresh_token": "refresh", "token_uri": s.URL + tokenPath,
	}))
}

func (s *Server) serveToken(c *call) {
	form, _ := url.ParseQuery(string(c.body)) // A bad body has no grant.
	switch {
	case c.root == "/scenario/server-error":
		c.write(response{status: http.StatusServiceUnavailable, body: object{"error": "unavailable"}})
	case c.root == "/scenario/revoked", form.Get("assertion")+form.Get("refresh_token") == "":
		c.write(response{status: http.StatusBadRequest, body: object{"error": "invalid_grant"}})
	default:
		s.count(func(t *Tally) { t.AccessTokens++ })
		c.write(response{body: object{"access_token": cmp.Or(s.options.Key, "token"), "token_type": "Bearer", "expires_in": 3600}})
	}
}
