package formula

import (
	"slices"

	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

// accentCommands gives the commands for an accent over one symbol and for a wide one.
func accentCommands(c rune) (narrow, wide string) {
	switch c {
	case 'ˆ', '^', '\u0302':
		return `\hat`, `\widehat`
	case '˜', '~', '\u0303':
		return `\tilde`, `\widetilde`
	case '¯', 'ˉ', '\u0304', '\u0305':
		return `\bar`, `\overline`
	case 'ˇ', '\u030C':
		return `\check`, `\widecheck`
	case '\u20D7':
		return `\vec`, `\overrightarrow`
	case '˙', '\u0307':
		return `\dot`, `\dot`
	case '¨', '\u0308':
		return `\ddot`, `\ddot`
	case '\u20DB':
		return `\dddot`, `\dddot`
	case '˘', '\u0306':
		return `\breve`, `\breve`
	case '˚', '\u030A':
		return `\mathring`, `\mathring`
	case '´', 'ˊ', '\u0301':
		return `\acute`, `\acute`
	case '`', 'ˋ', '\u0300':
		return `\grave`, `\grave`
	}
	return "", ""
}

func isAccent(c rune) bool {
	narrow, _ := accentCommands(c)
	return narrow != ""
}

// In ems.
const (
	// minWideAccent is wider than any accent that is made for one letter.
	minWideAccent = 0.52
	// maxAccentSkew is how far right of its middle an italic letter has its accent.
	maxAccentSkew = 0.3
	// maxLimitGap is from a symbol's ink to that of its limit.
	maxLimitGap = 0.62
	// centerSlack allows for the italic correction and the space that follows a script.
	centerSlack = 0.14
)

// takeAccents puts each accent on what it stands over. TeX draws the accent first, and
// word processors draw it last.
func (r *reader) takeAccents(atoms []*atom) []*atom {
	for i := len(atoms) - 1; i >= 0; i-- {
		mark := atoms[i]
		if mark == nil || mark.kind != symbol || !isAccent(mark.char) && !mark.is("→⟶←⟵") {
			continue
		}
		if mark.font.Role == mathfont.Extension || mark.font.Alphabet == mathfont.Blackboard || mark.inMathFont() && mark.box.Width() > minWideAccent*mark.size {
			mark.wide = mark.wide || isAccent(mark.char)
		}
		content, end := underAccent(mark, atoms, i+1)
		start := i
		// The base's scripts may be drawn between it and its accent.
		for j := i - 1; content == nil && isAccent(mark.char) && j >= max(0, i-3); j-- {
			if a := atoms[j]; a != nil && !a.smallerThan(mark) && isUnder(mark, a) && mark.box.CenterX() > a.box.X0 && mark.box.CenterX() < a.box.X1+mark.size/2 {
				content, start, end, atoms[i] = []*atom{a}, j, j+1, nil
			}
		}
		if content == nil {
			continue
		}
		a := r.accented(mark, 0, content)
		a.first, a.box.Y0 = min(a.first, mark.first), min(a.box.Y0, mark.box.Y0)
		if h := content[0]; mark.is("¯ˉ") && h.char == 'h' && near(mark.baseline, h.baseline, 0.05*h.size) && h.alphabet == mathfont.Italic {
			a.kind, a.char, a.parts, a.font = symbol, 'ℏ', nil, h.font // the bar crosses the letter
		}
		clear(atoms[start:end])
		if atoms[start] = a; start < i { // the glyphs of an atom must follow each other
			atoms[i-1].end = mark.end
		}
	}
	return slices.DeleteFunc(atoms, func(a *atom) bool { return a == nil })
}

func isUnder(mark, a *atom) bool {
	if a.kind == barrier || a.box.CenterY() < mark.box.Y1 || above.distance(a.box, mark.box) > maxLineGap*mark.size || a.box.X1 < mark.box.X0-a.size {
		return false
	}
	if !isAccent(mark.char) { // an arrow
		return !a.smallerThan(mark) && a.box.Y0 > mark.box.CenterY() && a.box.CenterX() > mark.box.X0 && a.box.CenterX() < mark.box.X1
	}
	return true
}

// underAccent returns the atoms from start on that an accent covers, and where they end.
// The list may have gaps.
func underAccent(mark *atom, atoms []*atom, start int) (content []*atom, end int) {
	middle := mark.box.CenterX()
	for end = start; end < min(len(atoms), start+maxSpanned); end++ {
		a := atoms[end]
		if a == nil {
			continue
		}
		if content == nil {
			if !isUnder(mark, a) || a.box.X0 > middle {
				return nil, start
			}
		} else {
			box := bounds(content)
			covered := (mark.wide || !isAccent(mark.char)) && a.box.CenterX() < mark.box.X1
			offCenter := box.CenterX() < middle-maxAccentSkew*mark.size && (len(content) > 1 || box.X1 < middle+0.05*mark.size)
			if !covered && !offCenter || a.box.X0 < box.X0 || a.box.X0 > box.X1+mark.size/2 || a.box.CenterY() < mark.box.Y0 || a.box.Y0 > box.Y1+mark.size/2 {
				break
			}
		}
		content = append(content, a)
	}
	return content, end
}

// takeLimits attaches the smaller rows that are centered over and under an atom.
func (r *reader) takeLimits(atoms []*atom) []*atom {
	out := atoms[:0]
	for i := 0; i < len(atoms); i++ {
		base := atoms[i]
		for _, s := range [...]side{above, below, above} { // they may be drawn in either order
			if s == above && base.scripts != nil && base.scripts.over != nil {
				continue
			}
			var limit []*atom
			if n := limitLength(base, out, true, s); n > 0 {
				limit, out = out[len(out)-n:], out[:len(out)-n]
			} else if n = limitLength(base, atoms[i+1:], false, s); n > 0 {
				limit, i = atoms[i+1:i+1+n], i+n
			} else {
				continue
			}
			if s == above {
				base.attach().over = r.parse(limit)
			} else {
				base.attach().under = r.parse(limit)
			}
			for _, a := range limit {
				base.first, base.end = min(base.first, a.first), max(base.end, a.end)
			}
		}
		if s := base.scripts; s != nil {
			for _, limit := range [...]*row{s.over, s.under} {
				if limit != nil {
					base.box = base.box.Union(limit.box)
				}
			}
		}
		out = append(out, base)
	}
	return out
}

// limitLength counts the atoms at the end or at the start of the list that are a limit of base.
func limitLength(base *atom, atoms []*atom, fromEnd bool, s side) (length int) {
	nth := func(n int) *atom {
		if fromEnd {
			return at(atoms, len(atoms)-1-n)
		}
		return at(atoms, n)
	}
	first, em := nth(0), base.size
	if first == nil || !first.smallerThan(base) || base.kind == barrier {
		return 0
	}
	// A limit starts left of its base's middle, and ends right of it. A script does neither.
	if middle := base.box.CenterX(); fromEnd && first.box.X1 < middle || !fromEnd && first.box.X0 > middle {
		return 0
	}
	slack := centerSlack * em
	if base.is("∫∬∭∮") {
		slack *= 3
	}
	box := first.box
	for n := 0; n < maxSpanned; n++ {
		a := nth(n)
		if a == nil || !a.smallerThan(base) && (n == 0 || !a.centered) || a.kind == barrier || s.distance(base.box, a.box) < -0.15*em || a.box.OverlapX(box) < -em || a.box.OverlapY(box) < -0.6*em {
			break
		}
		box = box.Union(a.box)
		isScript := fromEnd && base.class != latex.Large && endsInScript(atoms, n+1, base)
		if near(box.CenterX(), base.box.CenterX(), slack) && s.distance(base.box, box) < maxLimitGap*em && !isScript {
			length = n + 1
		}
	}
	return length
}

// endsInScript reports whether the last n atoms, which stand over base, belong to the atom
// before them: as a superscript over a subscript does, or a subscript in the row above.
func endsInScript(atoms []*atom, n int, base *atom) bool {
	first := atoms[len(atoms)-n]
	for i := len(atoms) - n - 1; i >= max(0, len(atoms)-n-8); i-- {
		if a := atoms[i]; !a.smallerThan(base) {
			return base.smallerThan(a) || !near(a.axis(), base.axis(), 2*axisSlack*a.size) && near(a.box.X1, first.box.X0, a.size) && a.box.OverlapY(first.box) > -a.size/4
		}
	}
	return false
}
