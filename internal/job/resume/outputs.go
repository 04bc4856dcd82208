package resume

import "vlmocr/internal/sys/atomicfile"

// Outputs lists the names that [State.SaveOutputs] stored. Unlike the record, the list
// is there for a document that was written and not finished.
func (s *State) Outputs() []string {
	if names, _ := read[[]string](s.prefix + ".outputs"); names != nil {
		return *names
	}
	return nil
}

// SaveOutputs stores the names of the files that are written for the document.
func (s *State) SaveOutputs(names []string) error {
	return s.write(s.prefix+".outputs", names, atomicfile.Options{})
}

// Recorded reports whether the document's record lists an output of that name.
func (s *State) Recorded(name string) bool {
	record, _ := s.Record()
	if record == nil {
		return false
	}
	_, listed := record.Files[name]
	return listed
}
