// Package mathfont tells from a font's name what it contributes to formulas. Start with [Identify].
package mathfont

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Role is what a font is for.
type Role uint8

// The roles.
const (
	Text Role = iota
	// Letters holds variables, in the layout of TeX's math italic.
	Letters
	// Symbols holds operators and relations, or one special alphabet.
	Symbols
	// Extension holds large operators and delimiters.
	Extension
	// Unicode is an OpenType math font, whose characters say which alphabet they are in.
	Unicode
	// Greek is a font such as Symbol, which prose uses as often as formulas do.
	Greek
)

// Alphabet is a style of letters that has a meaning in formulas.
type Alphabet uint8

// The alphabets.
const (
	Roman Alphabet = iota
	Italic
	Calligraphic
	Script
	Blackboard
	Fraktur
	Sans
	Typewriter
)

// Family describes a font.
type Family struct {
	Role Role
	// Alphabet is that of its Latin letters.
	Alphabet Alphabet
	Bold     bool
	// name is the font's, in lower case after a ^.
	name string
}

// families is searched in order, for a part of the name in lower case. A leading ^ matches its start.
var families = []struct {
	Family
	parts string
}{
	{Family{}, "^mathdesign-t ^mathdesign-o maths-roman mathjax_main"},
	{Family{Role: Extension}, "cmex advp4c4e46 maths-extension mathsextension ^euex mathex ^mathdesign-e ^txex ^pxex ^ntxex ^npxex ^newtxex ^mtex ^mt2ex ^blex -m-ex mathx ^esint stixsize stixintegrals mathjax_size newmath-ex"},
	{Family{Role: Symbols, Alphabet: Blackboard}, "^msbm ^txsyb ^pxsyb ^txbsyb ^dsrom ^dsss ^bbm ^bbold blackboard doublestruck mathbb ^mathdesign-m -m-syb mathjax_ams ^mt2hrb"},
	{Family{Role: Symbols, Alphabet: Fraktur}, "^eufm ^eufb ^txmia ^pxmia ^txbmia mathfrak _fraktur"},
	{Family{Role: Symbols, Alphabet: Script}, "^rsfs mathscript esstix-thirteen"},
	{Family{Role: Symbols, Alphabet: Sans}, "mathsans"},
	{Family{Role: Letters, Alphabet: Italic}, "^cmmi advp4c4e51 maths-italic mathsitalic mathitalic ^mathdesign-i math-italic ^rtxmi ^rtxbmi ^rpxmi ^rpxbmi txmi pxmi txbmi pxbmi ^mtmi ^rmtmi ^mt2mi ^mt2bmi ^eurm ^eurb -m-italic -m-mediumitalic mathmi math-letters-it math-letters-bold- math-bolditalic ^cmbrmi"},
	{Family{Role: Symbols, Alphabet: Calligraphic}, "^cmsy advp4c4e74 maths-symbol mathssymbol ^cmbsy mathsymbols math-symbols ^mathdesign-s ^txsy ^pxsy ^txbsy ^pxbsy ^ntxsy ^mtsy ^mt2sy ^eusm ^eusb -m-sy calligraph caligraph math-cal mnsymbol fdsymbol ^cmbrsy"},
	{Family{Role: Symbols}, "^msam ^stmary ^lasy ^wasy tex-math mt-extra mtextra euclidmath euclidextra mathematicalpi pazomath math-letters -m-regular -m-medium"},
	{Family{Role: Unicode}, "math"},
	{Family{Role: Greek}, "^symbol standardsym opensymbol euclidsymbol"},
}

const (
	boldParts = "^cmmib ^cmbsy ^eufb ^eusb ^eurb txb pxb -bold -m-medium mt2b"
	sansParts = "^cmss ^sfss sans sanl helvet arial ^sf-kp"
)

// Identify takes a font's name, with or without the tag of a subset. MuPDF cuts names off
// after 31 bytes, so only their start is relied on.
func Identify(name string) Family {
	if tag, rest, ok := strings.Cut(name, "+"); ok && len(tag) == 6 {
		name = rest
	}
	family, ok := identified.Get(name)
	if !ok {
		family = identify(name)
		identified.Add(name, family)
	}
	return family
}

// maxIdentified is more font names than a long document has.
const maxIdentified = 512

// identified spares each page the search through all families.
var identified, _ = lru.New[string, Family](maxIdentified)

func identify(name string) Family {
	name = "^" + strings.ToLower(name)
	if parts := strings.SplitN(name, "-", 4); len(parts) == 4 && parts[0] == "^mathdesign" {
		name = strings.Join([]string{parts[0], parts[3], parts[2]}, "-") // without the typeface, and with the weight last
	}
	for _, f := range families {
		if containsAny(name, f.parts) {
			f.Bold, f.name = containsAny(name, boldParts), name
			return f.Family
		}
	}
	if containsAny(name, sansParts) {
		return Family{Alphabet: Sans, name: name}
	}
	return Family{name: name}
}

// IsComputerModern reports whether the font is one of TeX's own text fonts. Its formulas keep
// them for digits, brackets and names, even where the prose is set in another typeface.
func (f Family) IsComputerModern() bool { return containsAny(f.name, "^cmr ^cmbx ^cmss ^cmti ^cmtt") }

func containsAny(name, parts string) bool {
	for part := range strings.SplitSeq(parts, " ") {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}
