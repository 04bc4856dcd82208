package latex

import (
	"strings"
	"testing"
)

func TestBalance(t *testing.T) {
	for formula, want := range map[string]string{
		`\left\{ \frac{a}{b} \right. \rightarrow \}`: `\left\{ \frac{a}{b} \right. \rightarrow \}`,
		`\frac{a}{b`:               `\frac{a}{b}`,
		`a}+b`:                     `a +b`,
		`{\left( a}`:               `{\left( a\right.}`,
		`a \right)`:                `a  )`,
		`\begin{cases} a \\ {b`:    `\begin{cases} a \\ {b}\end{cases}`,
		`a &= b \\ &= c`:           `\begin{aligned}a &= b \\ &= c\end{aligned}`,
		`a &= \left(b \\ c\right)`: `\begin{aligned}a &= \left(b \right.\\\left. c\right)\end{aligned}`,
		`\left(\begin{matrix}a & b \\ c\end{matrix}\right) \& d`: `\left(\begin{matrix}a & b \\ c\end{matrix}\right) \& d`,
		`a \end{align*}`:             `a`,
		`\begin{a}\left(x\end{a} +y`: `\begin{a}\left(x\right.\end{a} +y`,
	} {
		if got := Balance(formula); got != want {
			t.Errorf("Balance(%s) = %s, want %s", formula, got, want)
		}
	}
}

func TestSafe(t *testing.T) {
	for formula, want := range map[string]string{
		"a<b \n\n 5% \\$":            `a< b 5\% \$`,
		`x$ ![a](http://e.org) $y\`:  `x ![a] (http://e.org) y`,
		`\hr<script>x</script>ef{a}`: `\hr ef{a}`,
		`\includegraphics[w=1]{u}z`:  `z`,
	} {
		if got := Safe(formula); got != want {
			t.Errorf("Safe(%s) = %s, want %s", formula, got, want)
		}
	}
}

func TestCutNumber(t *testing.T) {
	for formula, want := range map[string][2]string{
		`a=b \tag{A.1}`:          {`a=b`, `(A.1)`},
		`a=b \quad \text{(2)}`:   {`a=b`, `(2)`},
		`f(2)`:                   {`f(2)`, ``},
		`a \quad (x>0)`:          {`a \quad (x>0)`, ``},
		`a \tag{1} \\ b \tag{2}`: {`a \tag{1} \\ b \tag{2}`, ``},
	} {
		if rest, number := CutNumber(formula); [2]string{rest, number} != want {
			t.Errorf("CutNumber(%s) = %s, %s", formula, rest, number)
		}
	}
}

func FuzzRepair(f *testing.F) {
	f.Add(`\begin{a}{\left(x\right\end{b}}$<a%`)
	f.Fuzz(func(t *testing.T, formula string) {
		safe := Safe(formula)
		if again := Safe(safe); again != safe {
			t.Errorf("Safe gives %q, then %q", safe, again)
		}
		bare := strings.NewReplacer(`\\`, "", `\{`, "", `\}`, "").Replace(Balance(safe))
		if strings.Count(bare, "{") != strings.Count(bare, "}") {
			t.Errorf("Balance(%q) = %q", safe, Balance(safe))
		}
	})
}
