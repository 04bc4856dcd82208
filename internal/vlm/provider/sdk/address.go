package sdk

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Address is a base URL, with the parts that may be credentials kept apart.
type Address struct {
	// Base has no user, query or final slash.
	Base string
	// Host is the only part that is ever shown.
	Host  string
	user  *url.Userinfo
	query url.Values
}

// ParseAddress reads a base URL. Its error doesn't repeat the URL.
func ParseAddress(baseURL string) (Address, error) {
	u, err := url.Parse(baseURL)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Address{}, errors.New("--base-url must be an http or https address, such as http://localhost:8080/v1")
	}
	base := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	return Address{Base: strings.TrimRight(base.String(), "/"), Host: u.Host, user: u.User, query: u.Query()}, nil
}

func (a Address) basicAuth() string {
	password, _ := a.user.Password()
	return base64.StdEncoding.EncodeToString([]byte(a.user.Username() + ":" + password))
}

const (
	// minSecret: hiding anything shorter would garble messages and protect nothing.
	minSecret = 4
	// minRealKey: local servers take keys like "ollama" or "sk-no-key-required",
	// which a document may well contain. Real keys are longer.
	minRealKey = 20
	// maxQuote keeps what a server says to one line of a terminal or two.
	maxQuote = 200

	redacted = "[redacted]"
)

// secrets are the strings that must not be shown or stored. Servers echo them.
type secrets struct {
	mu sync.Mutex
	// all has the longest first, as one may contain another.
	all []string
}

func newSecrets(key string, a Address) *secrets {
	s := &secrets{}
	s.add(key)
	if a.user != nil {
		password, _ := a.user.Password()
		s.add(a.user.Username(), password, a.basicAuth())
	}
	for _, values := range a.query {
		s.add(values...)
	}
	return s
}

func (s *secrets) add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		for _, form := range []string{value, url.QueryEscape(value)} {
			if len(form) >= minSecret && !slices.Contains(s.all, form) {
				s.all = append(s.all, form)
			}
		}
	}
	slices.SortFunc(s.all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

func (s *secrets) scrub(text string) string       { return s.redact(text, minSecret) }
func (s *secrets) scrubAnswer(text string) string { return s.redact(text, minRealKey) }

func (s *secrets) redact(text string, minLength int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range s.all {
		if len(secret) >= minLength {
			text = strings.ReplaceAll(text, secret, redacted)
		}
	}
	return text
}

// quote redacts and shortens a server's text for use in a message.
func (s *secrets) quote(text string) string {
	words := strings.FieldsFunc(s.scrub(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.ToLower(strings.Join(words, " ")))
	if len(line) > maxQuote {
		return string(line[:maxQuote]) + "…"
	}
	return strings.TrimSuffix(string(line), ".")
}
