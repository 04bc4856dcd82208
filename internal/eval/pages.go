package eval

import (
	"fmt"
	"strings"

	"vlmocr/internal/eval/distance"
	"vlmocr/internal/eval/markup"
)

// scorePage compares output with reference Markdown, using opendataloader-bench's metrics. It
// omits a metric that doesn't apply to the reference.
func scorePage(truth, output string) []Score {
	want, got := markup.PipesToHTML(truth), markup.PipesToHTML(output)
	scores := []Score{{"nid", distance.NewPattern(markup.CollapseSpace(want)).Similarity(markup.CollapseSpace(got))}}
	if tables := markup.Tables(want); len(tables) > 0 {
		scores = append(scores, Score{"teds", tableSimilarity(tables, markup.Tables(got))})
	}
	if sections, hasHeading := sectionTree(want); hasHeading {
		scores = append(scores, Score{"mhs", sectionSimilarity(sections, got)})
	}
	sum := 0.0
	for _, s := range scores {
		sum += s.Value
	}
	return append([]Score{{"overall", sum / float64(len(scores))}}, scores...)
}

func tableSimilarity(want, got []markup.Table) float64 {
	if len(got) == 0 {
		return 0
	}
	wantTree, wantElements := tableTree(want)
	gotTree, gotElements := tableTree(got)
	return 1 - distance.Trees(wantTree, gotTree)/float64(max(wantElements, gotElements))
}

// tableTree also counts HTML elements, which are the denominator of TEDS. Tags inside a cell
// count, although they are not nodes.
func tableTree(tables []markup.Table) (root *distance.Node, elements int) {
	root = &distance.Node{Kind: "page"}
	for _, table := range tables {
		tableNode := root.Add("table", "")
		for _, row := range table {
			rowNode := tableNode.Add("row", "")
			for _, cell := range row {
				rowNode.Add(fmt.Sprintf("cell %dx%d", cell.RowSpan, cell.ColSpan), cell.Text)
				elements += cell.InnerTags
			}
		}
		elements += tableNode.Size()
	}
	return root, elements
}

func sectionSimilarity(want *distance.Node, output string) float64 {
	got, hasHeading := sectionTree(output)
	if !hasHeading {
		return 0
	}
	return max(0, 1-distance.Trees(want, got)/float64(max(want.Size(), got.Size())))
}

// sectionTree puts every heading under the root, whatever its level, and the
// text up to the next heading under it.
func sectionTree(markdown string) (root *distance.Node, hasHeading bool) {
	root = &distance.Node{Kind: "page"}
	section := root
	var body strings.Builder
	endSection := func() {
		if text := markup.CollapseSpace(body.String()); text != "" {
			section.Add("body", text)
		}
		body.Reset()
	}
	for line := range strings.Lines(markdown) {
		if title, ok := markup.Heading(strings.TrimSuffix(line, "\n")); ok {
			endSection()
			section = root.Add("heading", title)
		} else {
			body.WriteString(line)
		}
	}
	endSection()
	return root, section != root
}
