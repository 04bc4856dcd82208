package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/unicode/norm"

	"vlmocr/document"
)

const (
	defaultResults, maxResults = 20, 100
	// snippetChars is a sentence or two.
	snippetChars = 240
	// snippetsPerPage keeps one page from filling the answer, unless it is the only one.
	snippetsPerPage = 2
)

type searchArgs struct {
	fileArgs
	Query      string `json:"query" jsonschema:"the words, or parts of words, that a page must all have"`
	Pages      string `json:"pages,omitempty" jsonschema:"search only these pages, such as 1,3,10-20; by default all"`
	MaxResults int    `json:"max_results,omitempty" jsonschema:"the most excerpts; by default 20, and at most 100"`
}

// hit is a block, or a table's row, with some of the words.
type hit struct {
	page          *document.Page
	heading, text string
	// score counts the words that it has, and is higher still for the exact phrase.
	score int
}

func (s *Server) search(ctx context.Context, args searchArgs, progress progressFunc) (sdk.Content, error) {
	words := strings.Fields(strings.Trim(fold(args.Query), `"`))
	if len(words) == 0 {
		return nil, errors.New("the query has no words")
	}
	d, err := s.open(ctx, args.fileArgs)
	if err != nil {
		return nil, err
	}
	numbers, err := d.selectPages(args.Pages)
	if err != nil {
		return nil, err
	}
	pages, err := d.convert(ctx, numbers, progress)
	if err != nil {
		return nil, err
	}
	limit := min(cmp.Or(max(args.MaxResults, 0), defaultResults), maxResults)
	hits, matching := findHits(pages, words, limit)

	var out strings.Builder
	if len(matching) == 0 {
		fmt.Fprintf(&out, "No page has all of the words; %d were searched.\n", len(pages))
	} else {
		fmt.Fprintf(&out, "Pages with all of the words: %s\n", formatPages(matching))
	}
	out.WriteString(describeProblems(pages))
	for _, h := range hits {
		fmt.Fprintf(&out, "\nPage %d", h.page.Number)
		if h.page.Status != document.StatusOK {
			fmt.Fprintf(&out, " (%s)", h.page.Status)
		}
		if h.heading != "" {
			fmt.Fprintf(&out, ", under \"%.*s\"", maxTitleChars, h.heading)
		}
		fmt.Fprintf(&out, ": %s\n", snippet(h.text, words))
	}
	return text(out.String()), nil
}

// findHits returns the best hits, and the numbers of all pages that have all the words.
func findHits(pages []*document.Page, words []string, limit int) (hits []hit, matching []int) {
	byScore := func(a, b hit) int { return b.score - a.score }
	var byPage [][]hit
	heading := ""
	for i, page := range pages {
		if i > 0 && pages[i-1].Number != page.Number-1 {
			heading = ""
		}
		var onPage []hit
		seen := map[string]bool{}
		for _, b := range page.Blocks {
			if b.Omitted != "" {
				continue
			}
			if b.Type == document.Heading {
				heading = oneLine(b.PlainText())
			}
			for _, text := range searchUnits(b) {
				if score := scoreText(fold(text), words, seen); score > 0 {
					onPage = append(onPage, hit{page, heading, text, score})
				}
			}
		}
		if !slices.ContainsFunc(words, func(word string) bool { return !seen[word] }) {
			slices.SortStableFunc(onPage, byScore)
			byPage, matching = append(byPage, onPage), append(matching, page.Number)
		}
	}
	for _, onPage := range byPage {
		hits = append(hits, onPage[:min(len(onPage), max(snippetsPerPage, limit/len(byPage)))]...)
	}
	slices.SortStableFunc(hits, byScore)
	return hits[:min(len(hits), limit)], matching
}

// searchUnits is a block's text, or a table's rows.
func searchUnits(b *document.Block) []string {
	if b.Table != nil {
		return strings.Split(strings.ReplaceAll(b.PlainText(), "\t", " | "), "\n")
	}
	return []string{b.Marker + " " + b.PlainText() + " " + b.Description}
}

// scoreText also adds the words that it finds to seen.
func scoreText(folded string, words []string, seen map[string]bool) (score int) {
	for _, word := range words {
		if strings.Contains(folded, word) {
			seen[word] = true
			score++
		}
	}
	if score == len(words) && strings.Contains(folded, strings.Join(words, " ")) {
		score++
	}
	return score
}

// snippet is the part of a text around the phrase, or around one of its words.
func snippet(text string, words []string) string {
	runes, folded := []rune(oneLine(text)), fold(text)
	at := 0
	for _, wanted := range slices.Concat([]string{strings.Join(words, " ")}, words) {
		if i := strings.Index(folded, wanted); i >= 0 {
			// Folding can change the length a little, so the position is scaled.
			at = len([]rune(folded[:i])) * len(runes) / len([]rune(folded))
			break
		}
	}
	from := max(0, min(at-snippetChars/3, len(runes)-snippetChars))
	to := min(len(runes), from+snippetChars)
	result := string(runes[from:to])
	if from > 0 {
		result = "…" + result
	}
	if to < len(runes) {
		result += "…"
	}
	return result
}

var typographic = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "‐", "-", "–", "-", "—", "-", "−", "-")

// fold makes text comparable with what a keyboard types.
func fold(text string) string {
	return oneLine(typographic.Replace(strings.ToLower(norm.NFKC.String(text))))
}

// letters is folded text with only its letters and digits.
func letters(text string) string {
	return strings.Join(strings.FieldsFunc(fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}
