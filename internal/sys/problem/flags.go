package problem

import (
	"regexp"
	"strings"
)

// A remedy names a setting by its flag, which is the one name that every setting has.
// The library and the server put their own names in its place.
var flagPattern = regexp.MustCompile(`(?:^| )--[a-z]+(?:-[a-z]+)*`)

// Flags lists the flags that a message names, dashes included.
func Flags(message string) []string {
	flags := flagPattern.FindAllString(message, -1)
	for i, flag := range flags {
		flags[i] = strings.TrimSpace(flag)
	}
	return flags
}

// ReplaceFlags replaces each flag in a message with what name returns for it.
func ReplaceFlags(message string, name func(flag string) string) string {
	return flagPattern.ReplaceAllStringFunc(message, func(match string) string {
		flag := strings.TrimSpace(match)
		return strings.TrimSuffix(match, flag) + name(flag)
	})
}
