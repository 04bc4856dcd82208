package unicodes

import "strings"

// Languages splits a list of language codes, as --lang takes it.
func Languages(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '+' || r == ' ' })
}
