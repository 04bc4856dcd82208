package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// TokenVariable holds the token. It is not a flag, because any user can read a command line.
const TokenVariable = "VLMOCR_SERVE_TOKEN"

// Listen opens a TCP address. Without a token it must be one of loopback.
func Listen(address, token string) (net.Listener, error) {
	resolved, err := resolve(address, token)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", resolved.String())
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --listen", err)
	}
	return listener, nil
}

// resolve looks a name up once, so that the address that is checked is the one opened.
func resolve(address, token string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil || address == "":
		return nil, fmt.Errorf("--listen can't be %q; give a host and a port, such as 127.0.0.1:8080", address)
	case token == "" && !resolved.IP.IsLoopback():
		return nil, fmt.Errorf("other machines can reach %s; set %s, or listen on 127.0.0.1", address, TokenVariable)
	}
	return resolved, nil
}

// checkOrigin blocks cross-site requests and DNS rebinding.
func (s *Server) checkOrigin(r *http.Request) error {
	// A site can point its own name at 127.0.0.1, and then counts as the same origin.
	if s.opts.Token == "" && !isLoopbackName(r.Host) {
		return errorf(http.StatusForbidden, "without a token this server answers only to localhost; use that name, or set %s", TokenVariable)
	}
	var origins http.CrossOriginProtection
	if origins.Check(r) != nil {
		return errorf(http.StatusForbidden, "a page from another origin may not post here")
	}
	return nil
}

func isLoopbackName(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func (s *Server) checkToken(r *http.Request) error {
	if s.opts.Token == "" {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Hashes are compared, so that the time doesn't reveal the token's length either.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.opts.Token))
	if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
		return errorf(http.StatusUnauthorized, "the token is missing or wrong; send it as Authorization: Bearer TOKEN")
	}
	return nil
}
