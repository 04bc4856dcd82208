package vlm

// Model is a client together with the profile that says how to talk to it.
type Model struct {
	// Name is the provider's name for the model.
	Name    string
	Client  Client
	Profile Profile
}

// Profile is what is known about a family of models. One without a Format gets
// the prompts and sizes that suit a general model.
type Profile struct {
	Name string `yaml:"-"`
	// Price is nil when it is not known.
	Price    *Price   `yaml:"-"`
	Sampling Sampling `yaml:"sampling"`
	// Crops says that the model reads one block at a time, not a whole page.
	Crops  bool   `yaml:"crops"`
	Format Format `yaml:"format"`
	// YFirst says that the model writes a box as top, left, bottom, right.
	YFirst          bool      `yaml:"y_first"`
	Image           ImageSize `yaml:"image"`
	MaxOutputTokens int       `yaml:"max_output_tokens"`
	Prompts         Prompts   `yaml:"prompts"`
}

// Format is the markup that a model answers in. Plain Markdown is understood
// whichever is named.
type Format string

// The formats.
const (
	// FormatMarkdown is Markdown with LaTeX, and tables in pipes, HTML or OTSL.
	FormatMarkdown Format = "markdown"
	// FormatGrounded is Markdown with ref and det tags before each block.
	FormatGrounded Format = "grounded"
	FormatDocTags  Format = "doctags"
)

// ImageSize bounds the pictures that a model is sent.
type ImageSize struct {
	DPI       float64 `yaml:"dpi"`
	MaxPixels int     `yaml:"max_pixels"`
	MaxSide   int     `yaml:"max_side"`
	// ServerMaxPixels, if set, is the size to which the server shrinks a larger image before it
	// counts the tokens. A scan's own JPEG is then sent even if it is somewhat larger. The
	// model sees the same either way, so it is left out of the JSON that identifies a profile.
	ServerMaxPixels int `yaml:"server_max_pixels" json:"-"`
}

// Prompts are a model's instructions. In each, {box} stands for the order of a
// box's four numbers.
type Prompts struct {
	// System goes with every request. A model that has none is taken to know
	// only its fixed prompts, and is told nothing else.
	System string `yaml:"system"`
	// Page asks for all that is in the picture, and may be empty.
	Page string `yaml:"page"`
	// Layout is Page with a box and a type for each block.
	Layout string `yaml:"layout"`
	// Regions asks for the parts of a page that are listed after it.
	Regions string `yaml:"regions"`
	// Describe is added when figures are to be described. For a model that reads
	// crops, it is the whole prompt for a figure.
	Describe string `yaml:"describe"`
	// Table and Formula take the place of Page for a crop of that kind.
	Table   string `yaml:"table"`
	Formula string `yaml:"formula"`
	// Review asks for a second look at the blocks that are listed after it.
	Review string `yaml:"review"`
	// Proofread asks for edits to the blocks that are listed after it.
	Proofread string `yaml:"proofread"`
}

// Price is in US dollars for a million tokens.
type Price struct{ Input, Output float64 }

// Cost is what the usage comes to, in US dollars.
func (p Price) Cost(u Usage) float64 {
	// OpenAI and Anthropic both add a quarter for a write to their prompt cache.
	const cacheWriteSurcharge = 0.25
	input := float64(u.InputTokens) + cacheWriteSurcharge*float64(u.CacheWriteTokens)
	return (input*p.Input + float64(u.OutputTokens)*p.Output) / 1e6
}

// Sampling holds the request fields that a profile sets. Zero values are not sent.
type Sampling struct {
	Temperature *float64 `yaml:"temperature" json:"temperature,omitempty"`
	TopP        *float64 `yaml:"top_p" json:"top_p,omitempty"`
	Stop        []string `yaml:"stop" json:"stop,omitempty"`
	// Thinking is Gemini's thinking level, or OpenAI's or Anthropic's effort.
	Thinking string `yaml:"thinking" json:"thinking,omitempty"`
	// ThinkingBudget is for the Gemini and Claude models that take no level.
	ThinkingBudget *int `yaml:"thinking_budget" json:"thinking_budget,omitempty"`
	// Detail is OpenAI's image detail or Gemini's media resolution: low, medium or high.
	// OpenAI also has original.
	Detail string `yaml:"detail" json:"detail,omitempty"`
	// Extra goes at the top level of an OpenAI-compatible or Anthropic request's body.
	Extra map[string]any `yaml:"extra" json:"extra,omitempty"`
}
