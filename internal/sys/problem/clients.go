package problem

import (
	"regexp"
	"strings"
)

// clientPhrases are the remedies that a client can follow itself, and those that
// only make sense on a command line.
var clientPhrases = strings.NewReplacer(
	"give its password with --password", "send it again with its password",
	"check --password", "check it, and try again",
	"--pages selects only later ones", "only later ones were asked for",
	"raise --page-limit, or choose some with --pages", "ask for fewer pages, or split the file",
	"--offline rules out a model", "the server uses no model",
	", or run the same command again to resume", "",
)

var (
	modelRuledOut = regexp.MustCompile(`which --[a-z]+( [a-z]+)? rules out`)
	setUpAModel   = regexp.MustCompile(`set [A-Z_]+_API_KEY[^;]*`)
	rerun         = regexp.MustCompile(`run the same command again[^;]*`)
	// leadIn is a condition or a purpose, before the verb of a remedy.
	leadIn = regexp.MustCompile(`^(if|to) [^,]*, `)
)

// ForClient rewords a message for a client of a server, who can't set flags. A remedy
// that needs one is addressed to the server's operator, and names the setting in words.
func ForClient(message string) string {
	if !strings.Contains(message, "--") && !strings.Contains(message, "run ") && !strings.Contains(message, "_API_KEY") {
		return message
	}
	message = modelRuledOut.ReplaceAllString(clientPhrases.Replace(message), "and the server uses none")
	message = rerun.ReplaceAllString(message, "try again later")
	message = setUpAModel.ReplaceAllString(message, "ask the server's operator to set one up")
	clauses := strings.Split(message, "; ")
	for i, clause := range clauses {
		if i > 0 && (len(Flags(clause)) > 0 || strings.Contains(clause, "run vlmocr ")) {
			verb := len(leadIn.FindString(clause))
			clause = clause[:verb] + "ask the server's operator to " + clause[verb:]
		}
		clauses[i] = ReplaceFlags(clause, func(flag string) string {
			return "the " + strings.ReplaceAll(flag[len("--"):], "-", " ") + " setting"
		})
	}
	return strings.Join(clauses, "; ")
}
