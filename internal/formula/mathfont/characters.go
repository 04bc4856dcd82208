package mathfont

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Characters for the pieces that TeX builds signs from, and that Unicode has none for. Besides
// these, ╞ is the bar of ↦, and ╌ a piece of a dashed arrow.
const (
	// HookLeft begins ↪, and HookRight ends ↩.
	HookLeft, HookRight = '╼', '╾'
	// BraceTips are the ends and the middle of a horizontal brace.
	BraceTips = "╭╮╰╯"
)

// Each list has a character before its glyph's name.
const (
	// texNames are those of Computer Modern, which most other math fonts have copied.
	texNames = `ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega αalpha βbeta γgamma δdelta εepsilon ϵepsilon1 ζzeta ηeta
		θtheta ϑtheta1 ιiota κkappa λlambda μmu νnu ξxi πpi ϖpi1 ϖomega1 ρrho ϱrho1 σsigma ςsigma1 τtau υupsilon ϕphi φphi1 χchi ψpsi ωomega
		↼arrowlefttophalf ↽arrowleftbothalf ⇀arrowrighttophalf ⇁arrowrightbothalf ╼arrowhookleft ╾arrowhookright ▷triangleright ◁triangleleft
		⋆star ∂partialdiff ♭flat ♮natural ♯sharp ⌣slurbelow ⌢slurabove ℓlscript ıdotlessi ȷdotlessj ℘weierstrass ` + "\u20D7vector \u20D7vec \u0338negationslash" + `
		−minus ⋅periodcentered ×multiply ∗asteriskmath ÷divide ⋄diamondmath ±plusminus ∓minusplus ⊕circleplus ⊖circleminus ⊗circlemultiply ⊘circledivide
		⊙circledot ◯circlecopyrt ◦openbullet ≍equivasymptotic ≡equivalence ⊆reflexsubset ⊇reflexsuperset ≤lessequal ≥greaterequal ⪯precedesequal
		⪰followsequal ∼similar ≈approxequal ⊂propersubset ⊃propersuperset ≪lessmuch ≫greatermuch ≺precedes ≻follows ←arrowleft →arrowright ↑arrowup
		↓arrowdown ↔arrowboth ↗arrownortheast ↘arrowsoutheast ≃similarequal ⇐arrowdblleft ⇒arrowdblright ⇑arrowdblup ⇓arrowdbldown ⇔arrowdblboth
		↖arrownorthwest ↙arrowsouthwest ∝proportional ′prime ∞infinity ∈element ∋owner △triangle ▽triangleinv ╞mapsto ╞mapstochar ∀universal
		∃existential ¬logicalnot ∅emptyset ℜRfractur ℑIfractur ⊤latticetop ⊥perpendicular ℵaleph ∪union ∩intersection ⊎unionmulti ∧logicaland
		∨logicalor ⊢turnstileleft ⊣turnstileright ⌊floorleft ⌋floorright ⌈ceilingleft ⌉ceilingright {braceleft }braceright ⟨angbracketleft
		⟩angbracketright ⟨angleleft ⟩angleright |bar ‖bardbl ↕arrowbothv ⇕arrowdblbothv \backslash ≀wreathproduct √radical ⨿coproduct ∇nabla
		∫integral ⊔unionsq ⊓intersectionsq ⊑subsetsqequal ⊒supersetsqequal ♣club ♢diamond ♡heart ♠spade (parenleft )parenright [bracketleft
		]bracketright /slash ⟦dblbracketleft ⟧dblbracketright ⟦llbracket ⟧rrbracket →shortrightarrow ←shortleftarrow
		|vextendsingle ‖vextenddouble |arrowvertex ‖arrowvertexdbl ⎛parenlefttp ⎜parenleftex ⎝parenleftbt ⎞parenrighttp ⎟parenrightex ⎠parenrightbt
		⎡bracketlefttp ⎢bracketleftex ⎣bracketleftbt ⎤bracketrighttp ⎥bracketrightex ⎦bracketrightbt ⎧bracelefttp ⎨braceleftmid ⎩braceleftbt
		⎫bracerighttp ⎬bracerightmid ⎭bracerightbt ⎪braceex √radicalbt √radicalvertex √radicaltp √radicallow ↑arrowtp ↓arrowbt
		╭bracehtipdownleft ╮bracehtipdownright ╰bracehtipupleft ╯bracehtipupright ˆhatwide ˆhatwider ˆhatwidest ˜tildewide ˜tildewider ˜tildewidest
		≔colonequal ≕equalcolon ≠nequal ≅simequal ∉nelement ≢nequivalence ≁nsimilar ≉napproxequal ⊄npropersubset ≐doteq ⇝leadsto`

	// largeNames come before a size, as in "summationdisplay".
	largeNames = `∑summation ∏product ∐coproduct ∫integral ∬iinteg ∭iiinteg ∮contintegral ⋃union ⋂intersection ⨄unionmulti ⨆unionsq
		⋀logicaland ⋁logicalor ⨀circledot ⨁circleplus ⨂circlemultiply`

	// msamNames and msbmNames reuse some of the names above for other signs.
	msamNames = `⊡squaredot ⊞squareplus ⊠squaremultiply □square ■squaresolid ▪squaresmallsolid ◊diamond ⧫diamondsolid ↻clockwise ↺anticlockwise
		⇌harpoonleftright ⇋harpoonrightleft ⊟squareminus ⊩forces ⊪forcesbar ⊨satisfies ↠dblarrowheadright ↞dblarrowheadleft ⇇dblarrowleft
		⇉dblarrowright ⇈dblarrowup ⇊dblarrowdwn ↾harpoonupright ⇂harpoondownright ↿harpoonupleft ⇃harpoondownleft ↣arrowtailright ↢arrowtailleft
		⇆arrowparrleftright ⇄arrowparrrightleft ↰shiftleft ↱shiftright ⇝squiggleright ↭squiggleleftright ↫curlyleft ↬curlyright ≗circleequal
		≿followsorequal ≳greaterorsimilar ⪆greaterorapproxeql ⊸multimap ∴therefore ∵because ≑equalsdots ≜defines ≾precedesorequal ≲lessorsimilar
		⪅lessorapproxeql ⪕equalorless ⪖equalorgreater ⋞equalorprecedes ⋟equalorfollows ≼precedesorcurly ≦lessdblequal ⩽lessorequalslant
		≶lessorgreater ‵primereverse ╌axisshort ≓equaldotrightleft ≒equaldotleftright ≽followsorcurly ≧greaterdblequal ⩾greaterorequalslant
		≷greaterorless ⊏squareimage ⊐squareoriginal ⊳triangleright ⊲triangleleft ⊵trianglerightequal ⊴triangleleftequal ★star ≬between
		▼triangledownsld ▶trianglerightsld ◀triangleleftsld ⇢arrowaxisright ⇠arrowaxisleft ▲trianglesolid ≖ringinequal ⋚lessequalgreater
		⋛greaterlessequal ⇛arrowtripleright ⇚arrowtripleleft ✓check ⊻orunderscore ⊼nand ⩞perpcorrespond ∠angle ∡measuredangle ∢sphericalangle
		⌣smile ⌢frown ⋐subsetdbl ⋑supersetdbl ⋓uniondbl ⋒intersectiondbl ⋏uprise ⋎downfall ⋋multiopenleft ⋌multiopenright ⫅subsetdblequal
		⫆supersetdblequal ≏difference ≎geomequivalent ⋘muchless ⋙muchgreater ⌜rightanglenw ⌝rightanglene ⋔fork ∔dotplus ∽revsimilar
		⋍revasymptequal ⌞rightanglesw ⌟rightanglese ✠maltesecross ∁complement ⊺intercal ⊚circlering ⊛circleasterisk ⊝circleminus`
	msbmNames = `≨lessornotequal ≩greaterornotequal ≰notlessequal ≱notgreaterequal ≮notless ≯notgreater ⊀notprecedes ⊁notfollows ≨lessornotdbleql
		≩greaterornotdbleql ≰notlessorslnteql ≱notgreaterorslnteql ⪇lessnotequal ⪈greaternotequal ⋠notprecedesoreql ⋡notfollowsoreql ≁notsimilar
		≇notapproxequal ╱upslope ╲downslope ⊊notsubsetoreql ⊋notsupersetoreql ⫋subsetornotdbleql ⫌supersetornotdbleql ⫋subsetornoteql
		⫌supersetornoteql ⊊subsetnoteql ⊋supersetnoteql ⊈notsubseteql ⊉notsuperseteql ∦notparallel ∤notbar ∤notshortbar ∦notshortparallel
		⊬notturnstile ⊮notforces ⊭notsatisfies ⋭nottriangeqlright ⋬nottriangeqlleft ⋪nottriangleleft ⋫nottriangleright ↚notarrowleft
		↛notarrowright ⇍notdblarrowleft ⇏notdblarrowright ⇎notdblarrowboth ↮notarrowboth ⋇dividemultiply ⌀emptyset ∄notexistential ℲFinv ⅁Gmir
		℧Omegainv ≂equalorsimilar ℶbeth ℷgimel ℸdaleth ⋖lessdot ⋗greaterdot ⋉multicloseleft ⋊multicloseright ∣barshort ∥parallelshort
		∖integerdivide ≊approxorequal ↶archleftdown ↷archrightdown ϝDigamma ϰkappa ℏplanckover2pi ℏplanckover2pi1 ϶epsiloninv`
)

// encodings are for fonts whose glyph names mean nothing. A line has 16 codes; a space is unknown.
var encodings = []struct{ font, chars string }{
	{"tex-matha", "+−×÷⋅◦∗ ±∓⋉⋊⋄•⋆ " + "=≡∼≈≃≅≍∣≠≢≁≉≄≇≭∤" + "¬≪≫#⊢⊣⊬ ⊨ ⊭ ⊩ ⊮ " + "°′″‴ ♭♮♯∞∝†‡  ⨿ " +
		"∀∁∂ ∃∄Ⅎ⅁∅⌀⊤⊥  ⋏⋎" + "∈∋∉∌∉∌  ∩∪⊎⊓⊔ ∧∨" + "⊕⊖⊗ ⊙⊚⊛      ⊘  " + "()[]{}⟦⟧⟨⟩\\/|‖ \u0338" +
		"⊂⊃⊄⊅⊆⊇⊈⊉⊊⊋⊊⊋⫅⫆  " + "⫋⫌⫋⫌⋐⋑  ⊲⊳⋪⋫⊴⊵⋬⋭" + "<>≮≯≤≥≰≱⩽⩾≰≱⪇⪈≦≧" + "  ≨≩≨≩⪕⪖  ≶≷⋚⋛  " +
		"≲≳    ⪅⪆    ⋖⋗⋘⋙" + "←→↑↓↖↗↙↘↔↕↚↛↮−╞ " + "↼⇀↽⇁↿⇃↾⇂⇋⇌      " + "⇐⇒⇑⇓⇔⇕⇍⇏⇎="},
	{"tex-mathb", "∔    □∗    ⋇ ▪★ " + "≐ ≑≓≒≔≕≏ ≎≗≖≜   " + "≬⌣⌢#⋋⋌⋔⋈    ⊪   " + "      ∴∵˚˙¨\u20DB ∠∡∢" +
		"                " + "        ⊼⊻⩞ ⋒⋓  " + "⊞⊟⊠ ⊡       □   " + "        ⌜⌝⌞⌟   \u0338" +
		"⊏⊐  ⊑⊒          " + "        △▽◁▷▲▼◀▶" + "≺≻⊀⊁≼≽  ⪯⪰⋠⋡    " + "      ⋞⋟        " +
		"≾≿              " + "⇇⇉⇈⇊⇆⇄          " + "  ╾╼╱╲  ↰↱  ↫↬  " + "↶↷    ↺↻ ⇝↭"},
	{"tex-mathx", "((((⎛⎝⎜|))))⎞⎠⎟‖" + "[[[[⎡⎣⎢ ]]]]⎤⎦⎥ " + "{{{{⎧⎩⎨ }}}}⎫⎭⎬ " + "⟦⟦⟦⟦⟦⟦⟦ ⟧⟧⟧⟧⟧⟧⟧ " +
		"⟨⟨⟨⟨⟩⟩⟩⟩\\\\\\\\////" + "⌈⌈⌈⌈⌉⌉⌉⌉⌊⌊⌊⌊⌋⌋⌋⌋" + "√√√√√√√√        " + "ˆˇ˜¯\u20D7           " +
		"                " + "   ⋂⋃⨄ ⨆ ⋀⋁     " + "   ⋂⋃⨄ ⨆ ⋀⋁     " + "∑∏∐∫∬∭∮∯∑∏∐∫∬∭∮∯" +
		"⨁ ⨂ ⨀           " + "                " + "⨁ ⨂ ⨀"},
	{"^esint", " ∫∫∬∬∭∭    ∮∮∯∯"},
	{"^lasy", " ⊲⊴⊳⊵           " + "                " + "                " + "℧⋈□◇       ⇝⊏⊐"},
}

type nameTables struct{ tex, large, msam, msbm map[string]rune }

var names = sync.OnceValue(func() nameTables {
	table := func(list string) map[string]rune {
		chars := make(map[string]rune, len(list)/12)
		for entry := range strings.FieldsSeq(list) {
			c, size := utf8.DecodeRuneInString(entry)
			chars[entry[size:]] = c
		}
		return chars
	}
	return nameTables{table(texNames), table(largeNames), table(msamNames), table(msbmNames)}
})

// Character says what a glyph of the font shows, from its name and code. It is 0 if the
// file's own character is the best guess, and U+FFFD if that is known to be wrong.
func (f Family) Character(name string, code rune) rune {
	for _, e := range encodings {
		if strings.Contains(f.name, e.font) {
			return encoded(e.chars, code)
		}
	}
	if containsAny(f.name, publishersFonts) {
		return f.publishersCharacter(name, code)
	}
	name, _, _ = strings.Cut(name, ".") // a variant's suffix
	if c := unicodeName(name); c != 0 {
		if unicode.Is(unicode.Co, c) && code < utf8.RuneSelf && unicode.IsLetter(code) {
			return code
		}
		return c
	}
	switch {
	case len(name) < 2:
		return 0
	case name[1:] == "bbb" || name[1:] == "cal":
		return rune(name[0])
	case f.Role == Unicode:
		return 0
	case f.Role == Letters && strings.HasPrefix(name, "epsilon") && code == 0x0F: // fonts disagree on its name
		return 'ϵ'
	case containsAny(f.name, "^msam ^txsya ^pxsya -m-sya") && names().msam[name] != 0:
		return names().msam[name]
	case f.Alphabet == Blackboard && names().msbm[name] != 0:
		return names().msbm[name]
	}
	return texCharacter(name)
}

func encoded(chars string, code rune) rune {
	for _, c := range chars {
		if code--; code < 0 && c != ' ' {
			return c
		} else if code < 0 {
			break
		}
	}
	return unicode.ReplacementChar
}

// unicodeName reads a name such as "uni2208" or "u1D465".
func unicodeName(name string) rune {
	digits := strings.TrimPrefix(strings.TrimPrefix(name, "u"), "ni")
	if len(name) < len("u1234") || name[0] != 'u' || len(digits) > 5 {
		return 0
	}
	c, _ := strconv.ParseInt(digits, 16, 32)
	return rune(c)
}

func texCharacter(name string) rune {
	if c := names().tex[name]; c != 0 {
		return c
	}
	name = strings.TrimRight(name, "0123456789")
	for _, size := range [...]string{"text", "display"} {
		if base, ok := strings.CutSuffix(name, size); ok {
			return names().large[base]
		}
	}
	if at := strings.LastIndex(strings.ToLower(name), "big"); at > 0 {
		return names().tex[name[:at]]
	}
	return 0
}
