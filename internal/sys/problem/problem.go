// Package problem gives errors a kind, so that a front end can react to one without
// reading its message. Start with [Kind.Errorf].
package problem

import "fmt"

// Kind is a class of errors. errors.Is matches an error with its Kind.
type Kind string

// The kinds. Package input exports and describes them.
const (
	Locked        Kind = "the document is locked"
	WrongPassword Kind = "the password is wrong"
	Unsupported   Kind = "the format is not supported"
	Damaged       Kind = "the file is damaged"
	Limit         Kind = "a limit was exceeded"
)

func (k Kind) Error() string { return string(k) }

// Errorf is fmt.Errorf for an error of this kind. Write the message as "cause; remedy".
func (k Kind) Errorf(format string, args ...any) error {
	return &kindError{k, fmt.Errorf(format, args...)}
}

type kindError struct {
	kind Kind
	error
}

func (e *kindError) Unwrap() []error { return []error{e.kind, e.error} }
