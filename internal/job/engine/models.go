package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"vlmocr/internal/vlm/profiles"
	"vlmocr/internal/vlm/provider"
	"vlmocr/vlm"
)

// models are those of a run. All are nil when there is none.
type models struct {
	session                *provider.Session
	main, simple, fallback *model
	// missing says how to get a page read when main is nil.
	missing string
}

type model struct {
	name    string
	profile vlm.Profile
	client  *provider.Client
}

const howToGetAModel = "set GEMINI_API_KEY or OPENAI_API_KEY, or use --provider ollama"

// connect sets up the models that the options name. It sends nothing.
func connect(opts Options) (m models, err error) {
	o := opts.Model
	if m.session, err = newSession(opts); err != nil {
		return m, err
	}
	user := opts.modelUser()
	switch {
	case o.Offline && user != "":
		return m, fmt.Errorf("%s needs a model, which --offline rules out", user)
	case !opts.modelReads() && user == "":
		m.missing = fmt.Sprintf("it needs a model, which --recognizer %s rules out", opts.Recognizer)
		return m, nil
	case o.Offline:
		m.missing = "it needs a model, which --offline rules out"
		if opts.OCR.Engine != "" {
			m.missing = "--offline rules out a model"
		}
		return m, nil
	}
	c := connector{ModelOptions: o, session: m.session}
	found, err := c.resolve()
	switch {
	case err != nil:
		return m, err
	case !found && (user != "" || o.Name != "" || o.Simple != "" || o.Fallback != ""):
		return m, fmt.Errorf("%s needs a provider; %s", cmp.Or(user, "a model's name"), howToGetAModel)
	case !found:
		m.missing = "to have a model read it, " + howToGetAModel
		return m, nil
	}
	if m.main, err = c.main(); err != nil {
		return m, err
	}
	if m.simple, err = c.other(o.Simple, ""); err != nil {
		return m, err
	}
	m.fallback, err = c.other(o.Fallback, o.FallbackBaseURL)
	return m, err
}

func newSession(opts Options) (*provider.Session, error) {
	o := opts.Model
	config := provider.Config{
		Concurrency: o.Concurrency, RPM: o.RPM, TPM: o.TPM, Timeout: o.Timeout, Retries: max(0, cmp.Or(o.Retries, provider.DefaultRetries)),
		StopFor: o.StopFor, MaxCost: o.MaxCost, DryRun: o.DryRun, Flex: o.Flex, Batch: o.Batch,
		CacheDir: o.CacheDir, CacheSize: o.CacheSize, Force: opts.Force, NeedsGate: opts.InFleet,
	}
	if notify := opts.Notify; notify != nil {
		warnOfJobs := sync.OnceFunc(func() {
			if pending := provider.PendingBatches(o.CacheDir); pending != "" && !o.Batch {
				notify(pending + "; without it, their pages are paid for twice")
			}
		})
		config.Announce = func(model, host string) {
			warnOfJobs()
			notify("sending pages to " + model + " at " + cmp.Or(host, "the caller's client"))
		}
	}
	if opts.Warn != nil {
		config.Warn = func(err error) { opts.Warn(err.Error()) }
	}
	return provider.NewSession(config)
}

// connector makes models out of their names.
type connector struct {
	ModelOptions
	session  *provider.Session
	endpoint provider.Endpoint
	catalog  *profiles.Catalog
}

func (c *connector) resolve() (found bool, err error) {
	if c.LookupKey == nil {
		c.LookupKey = func(string) string { return "" }
	}
	if c.Client == nil {
		c.endpoint, found, err = provider.Resolve(c.Provider, c.BaseURL, c.LookupKey)
		if !found && c.DryRun {
			// An estimate needs no key.
			lookup := c.LookupKey
			c.LookupKey = func(name string) string {
				if strings.HasSuffix(name, "_API_KEY") {
					return "never-sent"
				}
				return lookup(name)
			}
			c.endpoint, found, err = provider.Resolve(c.Provider, c.BaseURL, c.LookupKey)
		}
		if !found || err != nil {
			return false, err
		}
	}
	c.catalog, err = profiles.Load(c.ProfilesFile)
	return true, err
}

func (c *connector) main() (*model, error) {
	if c.Client != nil && c.Name == "" {
		return nil, errors.New("a Client needs a Name, which identifies it in the cache")
	}
	name := cmp.Or(c.Name, c.catalog.DefaultModel(c.endpoint.Provider))
	profile, err := c.catalog.Profile(c.endpoint.Provider, name, c.Profile, time.Now())
	if err != nil {
		return nil, err
	}
	profile.Price = cmp.Or(c.Price, c.endpoint.Price(profile.Price))
	if c.Client != nil {
		return &model{name, profile, c.session.Decorate(name, c.Client, profile)}, nil
	}
	return c.model(c.endpoint, name, profile)
}

// other makes the model that "MODEL" or "PROVIDER:MODEL" names; nil for "".
func (c *connector) other(spec, baseURL string) (*model, error) {
	if spec == "" {
		return nil, nil
	}
	endpoint := c.endpoint
	providerName, name, _ := strings.Cut(spec, ":")
	if !slices.Contains(provider.Names(), providerName) {
		if baseURL != "" {
			return nil, errors.New("--fallback-base-url needs --fallback-model PROVIDER:MODEL, so that no key goes to a host by accident")
		}
		providerName, name = endpoint.Provider, spec
	}
	if providerName != endpoint.Provider || baseURL != "" {
		var err error
		if endpoint, _, err = provider.Resolve(providerName, baseURL, c.LookupKey); err != nil {
			return nil, err
		}
	}
	name = cmp.Or(name, c.catalog.DefaultModel(providerName))
	profile, err := c.catalog.Profile(providerName, name, "", time.Now())
	if err != nil {
		return nil, err
	}
	profile.Price = cmp.Or(endpoint.Price(profile.Price), c.Price)
	return c.model(endpoint, name, profile)
}

func (c *connector) model(endpoint provider.Endpoint, name string, profile vlm.Profile) (*model, error) {
	client, err := c.session.Client(endpoint, name, profile)
	return &model{name, profile, client}, err
}
