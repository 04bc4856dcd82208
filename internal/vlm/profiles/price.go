package profiles

import (
	"slices"
	"strings"
	"time"

	"vlmocr/vlm"
)

// datedPrice applies from its day until a later one does.
type datedPrice struct {
	From   time.Time `yaml:"from"`
	Input  float64   `yaml:"input"`
	Output float64   `yaml:"output"`
}

// price goes by the whole name, never by a pattern: a cap that rests on a
// relative's price would not hold.
func (c *Catalog) price(provider, model string, now time.Time) *vlm.Price {
	for _, f := range slices.Backward(c.files) {
		for _, key := range priceKeys(provider, model) {
			var current *datedPrice
			for _, p := range f.Prices[key] {
				if !p.From.After(now) && (current == nil || p.From.After(current.From)) {
					current = &p
				}
			}
			if current != nil {
				return &vlm.Price{Input: current.Input, Output: current.Output}
			}
		}
	}
	return nil
}

// priceKeys lists the names under which a model's price may be listed, best first.
func priceKeys(provider, model string) []string {
	model = strings.TrimPrefix(model, "models/")
	keys := []string{provider + "/" + model}
	for _, layout := range []string{"-2006-01-02", "-20060102"} {
		if cut := len(model) - len(layout); cut > 0 {
			if _, err := time.Parse(layout, model[cut:]); err == nil {
				keys = append(keys, provider+"/"+model[:cut])
			}
		}
	}
	switch provider {
	case "openrouter": // it passes the makers' prices on
		keys = append(keys, strings.Replace(model, "google/", "gemini/", 1))
	case "vertex":
		keys = append(keys, "gemini/"+strings.TrimPrefix(model, "publishers/google/models/"))
	}
	return keys
}

// Retired returns the day on which a provider stopped serving a model, or "".
func Retired(provider, model string, now time.Time) string {
	day, listed := builtin().Retired[provider+"/"+strings.TrimPrefix(model, "models/")]
	if !listed || day.After(now) {
		return ""
	}
	return day.Format(time.DateOnly)
}
