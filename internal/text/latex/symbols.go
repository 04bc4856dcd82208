package latex

import (
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Class says how TeX spaces a symbol.
type Class uint8

// The classes.
const (
	Ordinary Class = iota
	Binary
	Relation
	Opening
	Closing
	Punctuation
	// Large is an operator that takes limits.
	Large
)

// symbolLists has each character before its commands, of which the first is the usual one.
// KaTeX knows all of them. A command that is listed twice stands for its first character.
var symbolLists = [...]string{
	Ordinary: `αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa ϰvarkappa λlambda μmu µmu
		νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ϝdigamma
		ΓGamma,varGamma ΔDelta,varDelta ∆Delta ΘTheta,varTheta ΛLambda,varLambda ΞXi,varXi ΠPi,varPi ΣSigma,varSigma ΥUpsilon ϒUpsilon
		ΦPhi,varPhi ΨPsi,varPsi ΩOmega,varOmega ` + "\u2126" + `Omega
		∞infty ∂partial ∇nabla ∀forall ∃exists ∄nexists ¬neg,lnot ∅emptyset ⌀varnothing ℓell ℘wp ℜRe ℑIm ℵaleph ℶbeth ℷgimel ℸdaleth
		ℏhbar,hslash ıimath ȷjmath ⊤top ′prime ‵backprime ∠angle ∡measuredangle ∢sphericalangle △triangle ▽triangledown □square,Box ◻square
		■blacksquare ▲blacktriangle ▼blacktriangledown ◊lozenge,Diamond ◇Diamond ⧫blacklozenge ★bigstar ♣clubsuit ♢diamondsuit ♡heartsuit ♠spadesuit
		♭flat ♮natural ♯sharp ∁complement ℧mho ðeth ℲFinv ⅁Game √surd ✓checkmark ✠maltese ╱diagup ╲diagdown §S ¶P £pounds ¥yen °degree
		…ldots,dots,dotsc,dotso ⋯cdots,dotsb,dotsm,dotsi ⋮vdots ⋱ddots \backslash ‖|,Vert,lVert,rVert ## %% && __ $$`,
	Binary: `±pm ∓mp ×times ÷div ⋅cdot,cdotp ·cdot ∙bullet •bullet ∘circ ◦circ ○circ ∗ast ⋆star ⋄diamond ∩cap ∪cup ⊎uplus ⊓sqcap ⊔sqcup
		∧wedge,land ∨vee,lor ∖setminus,smallsetminus ⧵setminus ≀wr ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot ◯bigcirc †dagger,dag ‡ddagger,ddag ⨿amalg
		◁triangleleft ▷triangleright ⊞boxplus ⊟boxminus ⊠boxtimes ⊡boxdot ⋉ltimes ⋊rtimes ⋋leftthreetimes ⋌rightthreetimes ⋏curlywedge ⋎curlyvee
		⊼barwedge ⊻veebar ⩞doublebarwedge ⋒Cap ⋓Cup ∔dotplus ⋇divideontimes ⊺intercal ⊚circledcirc ⊛circledast ⊝circleddash ⋖lessdot ⋗gtrdot ▪centerdot`,
	Relation: `≤leq,le ≥geq,ge ≠neq,ne ≡equiv ≈approx ∼sim,thicksim ≃simeq ≅cong ≍asymp ≐doteq ∝propto,varpropto ≪ll ≫gg ≺prec ≻succ ⪯preceq ⪰succeq
		∈in ∊in ∉notin ∋ni,owns ⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊊subsetneq ⊋supsetneq ⫅subseteqq ⫆supseteqq ⫋subsetneqq ⫌supsetneqq ⋐Subset ⋑Supset
		⊏sqsubset ⊐sqsupset ⊑sqsubseteq ⊒sqsupseteq ⊢vdash ⊣dashv ⊨models,vDash ⊩Vdash ⊪Vvdash ⊥perp,bot ⟂perp ∣mid ∥parallel ⌣smile ⌢frown ⋈bowtie,Join
		⩽leqslant ⩾geqslant ≦leqq ≧geqq ≲lesssim ≳gtrsim ⪅lessapprox ⪆gtrapprox ⪕eqslantless ⪖eqslantgtr ≶lessgtr ≷gtrless ⋚lesseqgtr ⋛gtreqless ⋘lll ⋙ggg
		≼preccurlyeq ≽succcurlyeq ≾precsim ≿succsim ⋞curlyeqprec ⋟curlyeqsucc ≜triangleq ≗circeq ≖eqcirc ≑doteqdot ≓risingdotseq ≒fallingdotseq
		≔coloneqq,coloneq ≕eqqcolon ≊approxeq ≂eqsim ∽backsim ⋍backsimeq ≏bumpeq ≎Bumpeq ∴therefore ∵because ≬between ⋔pitchfork ϶backepsilon
		⊲vartriangleleft,lhd ⊳vartriangleright,rhd ⊴trianglelefteq,unlhd ⊵trianglerighteq,unrhd ◀blacktriangleleft ▶blacktriangleright
		≮nless ≯ngtr ≰nleq ≱ngeq ⪇lneq ⪈gneq ≨lneqq ≩gneqq ⊀nprec ⊁nsucc ⋠npreceq ⋡nsucceq ≁nsim ≇ncong ∤nmid ∦nparallel ⊈nsubseteq ⊉nsupseteq
		⊬nvdash ⊭nvDash ⊮nVdash ⋪ntriangleleft ⋫ntriangleright ⋬ntrianglelefteq ⋭ntrianglerighteq
		→to,rightarrow ←leftarrow,gets ↔leftrightarrow ↑uparrow ↓downarrow ↕updownarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⇑Uparrow ⇓Downarrow ⇕Updownarrow
		⟶longrightarrow ⟵longleftarrow ⟷longleftrightarrow ⟹Longrightarrow,implies ⟸Longleftarrow,impliedby ⟺Longleftrightarrow,iff ↦mapsto ⟼longmapsto
		↪hookrightarrow ↩hookleftarrow ↗nearrow ↘searrow ↙swarrow ↖nwarrow ⇀rightharpoonup ⇁rightharpoondown ↼leftharpoonup ↽leftharpoondown
		⇌rightleftharpoons ⇋leftrightharpoons ↾upharpoonright,restriction ↿upharpoonleft ⇂downharpoonright ⇃downharpoonleft ↠twoheadrightarrow ↞twoheadleftarrow
		⇉rightrightarrows ⇇leftleftarrows ⇄rightleftarrows ⇆leftrightarrows ⇈upuparrows ⇊downdownarrows ↣rightarrowtail ↢leftarrowtail ⇝rightsquigarrow,leadsto
		↭leftrightsquigarrow ↬looparrowright ↫looparrowleft ↷curvearrowright ↶curvearrowleft ↻circlearrowright ↺circlearrowleft ↰Lsh ↱Rsh ⇛Rrightarrow ⇚Lleftarrow
		⊸multimap ⇢dashrightarrow ⇠dashleftarrow ↛nrightarrow ↚nleftarrow ↮nleftrightarrow ⇏nRightarrow ⇍nLeftarrow ⇎nLeftrightarrow`,
	Opening: `{{,lbrace ⟨langle ` + "\u2329langle \u3008langle" + ` ⌊lfloor ⌈lceil ⟦llbracket ⌜ulcorner ⌞llcorner`,
	Closing: `}},rbrace ⟩rangle ` + "\u232Arangle \u3009rangle" + ` ⌋rfloor ⌉rceil ⟧rrbracket ⌝urcorner ⌟lrcorner`,
	Large: `∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ∯oiint ⋃bigcup ⋂bigcap ⨆bigsqcup ⨄biguplus ⋁bigvee ⋀bigwedge
		⨁bigoplus ⨂bigotimes ⨀bigodot`,
}

// typedAsIs are the characters that need no command.
var typedAsIs = [...]string{Ordinary: "|/.!?@", Binary: "+-*", Relation: "=<>:", Opening: "([", Closing: ")]", Punctuation: ",;"}

// negated pairs a relation with the one character that negates it.
var negated = []rune("=≠∈∉≡≢≈≉≃≄≍≭⊂⊄⊃⊅∋∌<≮>≯≤≰≥≱∼≁≅≇∣∤|∤∥∦‖∦⊆⊈⊇⊉≺⊀≻⊁→↛←↚⇒⇏⇔⇎∃∄⊢⊬⊨⊭⊑⋢")

type symbol struct {
	command string
	class   Class
}

type symbolTables struct {
	byChar    map[rune]symbol
	byCommand map[string]rune
}

var symbols = sync.OnceValue(func() symbolTables {
	t := symbolTables{
		byChar:    make(map[rune]symbol, 512),
		byCommand: map[string]rune{`\vert`: '|', `\lvert`: '|', `\rvert`: '|', `\colon`: ':', `\lbrack`: '[', `\rbrack`: ']', `\lt`: '<', `\textless`: '<', `\textdollar`: '$', `\gt`: '>'},
	}
	for class, list := range symbolLists {
		for entry := range strings.FieldsSeq(list) {
			c, size := utf8.DecodeRuneInString(entry)
			for name := range strings.SplitSeq(entry[size:], ",") {
				command := `\` + name
				if _, ok := t.byChar[c]; !ok {
					t.byChar[c] = symbol{command, Class(class)}
				}
				if _, ok := t.byCommand[command]; !ok {
					t.byCommand[command] = c
				}
			}
		}
	}
	for class, chars := range typedAsIs {
		for _, c := range chars {
			t.byChar[c] = symbol{string(c), Class(class)}
		}
	}
	for c, same := range map[rune]rune{'−': '-', '∶': ':', '∕': '/', '⁄': '/'} {
		t.byChar[c] = t.byChar[same]
	}
	for i := 0; i < len(negated); i += 2 {
		if _, ok := t.byChar[negated[i+1]]; !ok {
			t.byChar[negated[i+1]] = symbol{`\not` + t.byChar[negated[i]].command, Relation}
		}
	}
	return t
})

// Command is what an author types for a symbol, such as \leq for ≤ and - for −.
// It knows no Latin letters and no digits.
func Command(c rune) (string, bool) {
	s, ok := symbols().byChar[c]
	return s.command, ok
}

// ClassOf is [Ordinary] for what [Command] doesn't know.
func ClassOf(c rune) Class { return symbols().byChar[c].class }

// Negate gives the single character for a relation with a slash through it, if there is one.
func Negate(c rune) (rune, bool) {
	for i := 0; i < len(negated); i += 2 {
		if negated[i] == c {
			return negated[i+1], true
		}
	}
	return c, false
}

// IsOperatorName reports whether LaTeX has a command for a function's name, as \sin for "sin".
func IsOperatorName(name string) bool {
	switch name {
	case "sin", "cos", "tan", "cot", "sec", "csc", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "coth",
		"exp", "log", "ln", "lg", "arg", "deg", "dim", "hom", "ker":
		return true
	}
	return TakesLimits(name)
}

// TakesLimits reports whether a function's subscript stands under it in a display.
func TakesLimits(name string) bool {
	switch name {
	case "lim", "liminf", "limsup", "max", "min", "sup", "inf", "det", "gcd", "Pr":
		return true
	}
	return false
}

var textEscaper = strings.NewReplacer(`\`, `\textbackslash `, "{", `\{`, "}", `\}`, "$", `\textdollar `, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
	"^", `\textasciicircum `, "~", `\textasciitilde `, "<", `\textless `, "`", "'", "](", "] (")

// Text writes words of prose for use inside a formula.
func Text(words string) string {
	// KaTeX refuses most combining marks that are left over.
	words = strings.Map(func(c rune) rune {
		if c >= 0x300 && c < 0x370 {
			return -1
		}
		return c
	}, norm.NFC.String(words))
	return `\text{` + textEscaper.Replace(words) + "}"
}
