package input

import "vlmocr/internal/sys/problem"

// Why a file or a page could not be read. Test for them with errors.Is; the error's
// own message gives the details and the remedy.
var (
	// ErrLocked says that the document needs a password, and that none was given.
	ErrLocked error = problem.Locked
	// ErrWrongPassword says that the password does not open the document.
	ErrWrongPassword error = problem.WrongPassword
	// ErrUnsupported says that the file is in no format that can be read.
	ErrUnsupported error = problem.Unsupported
	// ErrDamaged says that the file is empty, truncated or corrupt.
	ErrDamaged error = problem.Damaged
	// ErrLimit says that the file exceeds one of the [Limits], or a page its timeout.
	ErrLimit error = problem.Limit
)
