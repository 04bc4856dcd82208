package pipeline_test

import (
	"context"
	"os"
	"testing"

	"vlmocr/document"
	"vlmocr/output"
	"vlmocr/pipeline"
	"vlmocr/vlm"
)

// recordedAnswer gives one answer to every request.
type recordedAnswer string

func (a recordedAnswer) Generate(context.Context, vlm.Request) (vlm.Reply, error) {
	return vlm.Reply{Text: string(a), Finish: vlm.FinishStop}, nil
}

// convertAsGranite converts a page with the answer that ibm-granite/granite-docling-258M
// really gave for it, mistakes included.
func convertAsGranite(t *testing.T, path, answerName string) converted {
	t.Helper()
	t.Setenv("PATH", "") // an installed OCR engine would check the answer too
	answer, err := os.ReadFile("testdata/granite-docling/" + answerName + ".doctags")
	if err != nil {
		t.Fatal(err)
	}
	p, err := pipeline.New(pipeline.Options{
		Recognizer: "vlm", Workers: 1, MaxPages: 1,
		Model: pipeline.ModelOptions{Name: "granite-docling-258M", Client: recordedAnswer(answer)},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	doc, err := p.Convert(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	if page := doc.Pages[0]; page.Status != document.StatusOK {
		t.Errorf("the page is %s: %s", page.Status, page.Cause)
	}
	c := converted{Document: doc, t: t}
	c.markdown = c.encode(output.Markdown, output.Options{})
	return c
}

func TestGraniteAnswerForAReport(t *testing.T) {
	convertAsGranite(t, "../examples/sample.pdf", "sample").has(
		"# A Year at the Harbour\n\n## 1 Traffic", "first boat of the morning is already",
		"Table 1: Calls and tonnage by kind of ship\n\n| Kind | Calls | Tonnes |", "| Freight | 316 | 402,700 |",
		"\n2. The channel was dredged.\n   - The inner part is now 7.5 m deep.\n", "\n3. The old crane was painted.")
}

// The model writes inline maths as text, drops a radical, and gives aligned lines no environment.
func TestGraniteAnswerForAPaper(t *testing.T) {
	convertAsGranite(t, "testdata/formulas/times.pdf", "times").has(
		"# Bounds on the sum $S_n^2$ of squares", `$f'(x) \neq 0$`, `\sqrt[3]{x_j^2 + 1}`, `\tag{1}`,
		`\begin{aligned}\lim _ { n \to \infty } S _ { n } & =`, `costs \$25 or \$30`, "[4].[^1]", "| Euler | $O(h^2)$ | 12 |",
		"\n2: \u2003\u2003$x_k \\leftarrow x_k/2$", "[^1]: It holds for $p^2 < 1$ only.")
}

// The model repeats two sentences at the end.
func TestGraniteAnswerForAScan(t *testing.T) {
	convertAsGranite(t, "../examples/sample-scan.png", "sample-scan").is("Notice to all boat owners", "",
		"The north quay will be closed from 3 May to 14 June. Please move your boat to the east basin before that date. "+
			"The harbour office is open every weekday from nine to five.")
}
