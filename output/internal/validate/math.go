package validate

import (
	"regexp"
	"sync"

	"vlmocr/internal/text/latex"
)

var markupInMath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[a-zA-Z/!?]|\]\(|\\href\b|\x60`) })

// defuse treats a formula as a model's would be, if it holds a tag, a link or a backtick:
// Markdown has formulas verbatim.
func defuse(formula string) string {
	if markupInMath().MatchString(formula) {
		return latex.Safe(formula)
	}
	return formula
}
