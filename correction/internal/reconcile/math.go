package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
	"vlmocr/internal/text/worddiff"
)

const warnFormula = "a formula may be misread: the model's answer differs from its printed symbols"

const (
	// minSameShare of a run's glyphs in a formula make it a part of that formula.
	minSameShare = 0.6
	// minHeldShare of a doubtful formula's glyphs must be in the model's. The rest may be the
	// doubt, and get a warning.
	minHeldShare = 0.8
)

// signs change a formula's meaning, and have one code in every font and spelling.
const signs = "+-=<>≤≥±×∈∪∩≈∞"

// glyphs counts the letters, digits and signs that some words print.
// Their order is left out, as the layer's says nothing in a fraction or an index.
type glyphs map[rune]int

func printedRunes(words []worddiff.Word) []rune {
	var text strings.Builder
	for _, w := range words {
		text.WriteString(worddiff.Printed(w.Text))
	}
	return []rune(strings.NewReplacer("−", "-", "–", "-", "⩽", "≤", "⩾", "≥").Replace(norm.NFKC.String(text.String())))
}

func glyphsOf(words []worddiff.Word) glyphs {
	g := glyphs{}
	for _, r := range printedRunes(words) {
		if unicodes.Alphanumeric(r) && !unicode.Is(unicode.Lm, r) || strings.ContainsRune(signs, r) { // an accent is no letter
			g[r]++
		}
	}
	return g
}

func (g glyphs) len() (n int) {
	for _, count := range g {
		n += count
	}
	return n
}

// without returns the glyphs that other lacks.
func (g glyphs) without(other glyphs) glyphs {
	rest := glyphs{}
	for r, count := range g {
		if count > other[r] {
			rest[r] = count - other[r]
		}
	}
	return rest
}

// shareIn is the share of g that other has too; 1 if g is empty.
func (g glyphs) shareIn(other glyphs) float64 {
	return 1 - float64(g.without(other).len())/float64(max(1, g.len()))
}

func (g glyphs) add(other glyphs) {
	for r, count := range other {
		g[r] += count
	}
}

// hasWrongCodes reports whether the layer has letters where the model sees brackets
// and signs, as "UpXq" for "U(X)". Some maths fonts give their symbols such codes.
func hasWrongCodes(read, printed []worddiff.Word) bool {
	tally := func(words []worddiff.Word) (letters glyphs, others int) {
		letters = glyphs{}
		for _, r := range printedRunes(words) {
			if unicodes.Alphanumeric(r) {
				letters[r]++
			} else {
				others++
			}
		}
		return letters, others
	}
	seen, seenSigns := tally(read)
	coded, codedSigns := tally(printed)
	extra := coded.without(seen)
	return seen.without(coded).len() == 0 && extra.len() > 0 && extra.len() <= seenSigns-codedSigns
}

// chooseMath keeps the model's LaTeX if it holds the printed glyphs, or does so once
// its digits are fixed. Otherwise the layer's reading is the better one, if it has one.
func (c *comparison) chooseMath(read, printed []worddiff.Word) []worddiff.Word {
	chosen, fromModel := c.judgeMath(read, printed)
	if fromModel {
		c.spare.add(glyphsOf(chosen).without(glyphsOf(printed)))
	}
	return chosen
}

func (c *comparison) judgeMath(read, printed []worddiff.Word) (chosen []worddiff.Word, fromModel bool) {
	have, want := glyphsOf(read), glyphsOf(printed)
	inDoubt := slices.ContainsFunc(printed, func(w worddiff.Word) bool {
		return w.Block.Doubt == document.DoubtFormula || w.Block.Doubt == document.DoubtInlineMath
	})
	// The layer may have cut the formula into several texts.
	isWhole := float64(want.len()) >= minSameShare*float64(have.len())
	garbled, hasLaTeX := slices.ContainsFunc(printed, isGarbled), slices.ContainsFunc(printed, isMath)
	addsGlyphs := isWhole && hasLaTeX && !garbled && c.isUnprinted(have.without(want))
	if want.shareIn(have) == 1 && !addsGlyphs {
		return read, true
	}
	if fixed, ok := withPrintedDigits(read, printed); ok && want.shareIn(have) < 1 {
		return fixed, true
	}
	read = withDroppedProse(read, printed)
	held := want.shareIn(glyphsOf(read))
	switch {
	case !isWhole || garbled && !inDoubt:
		return read, true
	case !inDoubt && hasLaTeX:
		return printed, false
	case inDoubt && (held < 1 || addsGlyphs):
		c.page.Warn(warnFormula)
	}
	if held >= minHeldShare || garbled && !hasLaTeX {
		return read, true
	}
	return printed, false
}

// isUnprinted reports whether any of some glyphs of the model's is nowhere in the layer.
func (c *comparison) isUnprinted(extra glyphs) bool {
	return extra.without(c.surplus).len() < extra.len()
}

// withPrintedDigits replaces misread digits, if nothing else differs and both
// readings have their digits in one order.
func withPrintedDigits(read, printed []worddiff.Word) (fixed []worddiff.Word, ok bool) {
	digits := slices.DeleteFunc(printedRunes(printed), func(r rune) bool { return !unicode.IsDigit(r) })
	next, changed := 0, 0
	for _, w := range read {
		w.Text = slices.Clone(w.Text)
		for i, span := range w.Text {
			w.Text[i].Text = strings.Map(func(r rune) rune {
				if !unicode.IsDigit(r) {
					return r
				}
				if next++; next <= len(digits) && digits[next-1] != r {
					r, changed = digits[next-1], changed+1
				}
				return r
			}, span.Text)
		}
		fixed = append(fixed, w)
	}
	want := glyphsOf(printed)
	return fixed, next == len(digits) && changed == want.without(glyphsOf(read)).len() && want.shareIn(glyphsOf(fixed)) == 1
}

// display is a text of the model's that is maths and has no paired word.
type display struct {
	start, end int
	// left is what it prints beyond the layer's words that were found for it.
	left    glyphs
	printed []int
}

// checkDisplays finds the layer's words for each formula that matched none, by their
// glyphs, and checks it against them. It returns those for which there are none.
func (c *comparison) checkDisplays() (unchecked []*display) {
	var displays []*display
	for start, end := range texts(c.read) {
		if words := c.read[start:end]; !c.done[words[0].Container] && !c.hasPair(start, end) && slices.ContainsFunc(words, isMath) && !hasProse(words) {
			displays = append(displays, &display{start: start, end: end, left: glyphsOf(words)})
		}
	}
	if len(displays) == 0 {
		return nil
	}
	for _, run := range c.freeRuns() {
		c.assign(run, displays)
	}
	unassigned := glyphs{}
	for _, d := range displays {
		unassigned.add(d.left)
	}
	for _, d := range displays {
		read := c.read[d.start:d.end]
		slices.Sort(d.printed)
		printed := pick(c.layer, d.printed)
		c.done[read[0].Container] = true
		chosen, fromModel := read, true
		// The layer may have run two of the model's formulas together.
		if missing := glyphsOf(printed).without(glyphsOf(read)); missing.len() == 0 || missing.shareIn(unassigned) < 1 {
			chosen, fromModel = c.judgeMath(read, printed)
		}
		b, whole := read[0].Block, c.wholeBlocks(d.printed)
		if !fromModel && b.Table == nil && len(whole) > 0 {
			c.swap([]*document.Block{b}, whole, "the model's formula differs from its printed symbols")
			continue
		}
		record(b, read[0].Container.String(), worddiff.Join(chosen).String())
		*read[0].Container = worddiff.Join(appendSpaced(nil, chosen...))
		if b.Type == document.Formula && (len(b.Text) != 1 || !b.Text[0].Math) {
			b.Type = document.Paragraph
		}
		if c.spare.add(glyphsOf(chosen).without(glyphsOf(printed))); len(printed) == 0 {
			unchecked = append(unchecked, d)
		}
	}
	return unchecked
}

// freeRuns returns the runs of the layer's free words that may be maths, longest first.
func (c *comparison) freeRuns() (runs [][]int) {
	for start, end := range texts(c.layer) {
		var run []int
		for j := start; j <= end; j++ {
			if j < end && c.isFree(j) && c.layer[j].Container != nil {
				run = append(run, j)
				continue
			}
			if words := pick(c.layer, run); len(run) > 0 && (words[0].Block.Type == document.Formula || count(words, isProse) < minProseWords || !hasProse(words)) {
				runs = append(runs, run)
			}
			run = nil
		}
	}
	slices.SortStableFunc(runs, func(x, y []int) int {
		return cmp.Compare(len(worddiff.Characters(pick(c.layer, y))), len(worddiff.Characters(pick(c.layer, x))))
	})
	return runs
}

// assign gives a run to the display that has most of its glyphs. Unless the run is a
// formula's block, the two must lie at the same place in their readings.
func (c *comparison) assign(run []int, displays []*display) {
	want := glyphsOf(pick(c.layer, run))
	across := c.Swapped().Across(run[0], run[len(run)-1]+1)
	var best *display
	bestScore := 0.0
	for _, d := range displays {
		share, isAcross := want.shareIn(d.left), slices.Contains(across, d.start)
		if share < minSameShare || !isAcross && c.layer[run[0]].Block.Type != document.Formula {
			continue
		}
		// Among those that hold the run, the one with least else wins.
		if score := 2*share + d.left.shareIn(want); score > bestScore {
			best, bestScore = d, score
		}
	}
	if best == nil {
		return
	}
	best.left, best.printed = best.left.without(want), append(best.printed, run...)
	for _, j := range run {
		c.used[j] = true
	}
}

// wholeBlocks returns the blocks of some of the layer's words, if those are all their words.
func (c *comparison) wholeBlocks(indexes []int) (blocks []*document.Block) {
	for _, j := range indexes {
		blocks = append(blocks, c.layer[j].Block)
	}
	blocks = slices.Compact(blocks)
	if worddiff.Characters(worddiff.Words(blocks...)) != worddiff.Characters(pick(c.layer, indexes)) || slices.ContainsFunc(pick(c.layer, indexes), onPicture) {
		return nil
	}
	return blocks
}

// dropContradictedDisplays omits a formula of the model's in whose place the layer has
// another, which has been restored.
func (c *comparison) dropContradictedDisplays(unchecked []*display) {
	isRestored := func(j int) bool {
		b := c.layer[j].Block
		return b.Type == document.Formula && slices.Contains(c.blocks, b)
	}
	for _, d := range unchecked {
		b := c.read[d.start].Block
		if b.Table == nil && d.left.shareIn(c.spare) > minSameShare && slices.ContainsFunc(c.Across(d.start, d.end), isRestored) && !c.mayBeDrawn(d.start, d.end) {
			record(b, b.PlainText(), "")
			b.Omitted = document.OmitInvented
			c.page.Warn(warnFormula)
		}
	}
}
