package vlm

// Model is a client together with the profile that says how to talk to it.
type Model struct {
	// Name is the provider's name for the model.
	Name    string
	Client  Client
	Profile Profile
}

// Profile is what is known about a family of models.
type Profile struct {
	Name string
	// Price is nil when it is not known.
	Price    *Price
	Sampling Sampling
}

// Price is in US dollars for a million tokens.
type Price struct{ Input, Output float64 }

// Cost is what the usage comes to, in US dollars.
func (p Price) Cost(u Usage) float64 {
	return (float64(u.InputTokens)*p.Input + float64(u.OutputTokens)*p.Output) / 1e6
}

// Sampling holds the request fields that a profile sets. Zero values are not sent.
type Sampling struct {
	Temperature *float64 `yaml:"temperature" json:"temperature,omitempty"`
	TopP        *float64 `yaml:"top_p" json:"top_p,omitempty"`
	Stop        []string `yaml:"stop" json:"stop,omitempty"`
	// Thinking is Gemini's thinking level or OpenAI's reasoning effort.
	Thinking string `yaml:"thinking" json:"thinking,omitempty"`
	// ThinkingBudget is for the Gemini models that take no level.
	ThinkingBudget *int `yaml:"thinking_budget" json:"thinking_budget,omitempty"`
	// Detail is OpenAI's image detail or Gemini's media resolution: low, medium or high.
	Detail string `yaml:"detail" json:"detail,omitempty"`
	// Extra goes at the top level of an OpenAI-compatible request's body.
	Extra map[string]any `yaml:"extra" json:"extra,omitempty"`
}
