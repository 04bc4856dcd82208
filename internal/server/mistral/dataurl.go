package mistral

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
)

// MaxOptionBytes bounds a request apart from its document. A list of 2,000 pages takes a sixth of it.
const MaxOptionBytes = 64 << 10

// urlKeys are the keys whose value is the document.
var urlKeys = []string{"document_url", "image_url", "url"}

// extractDataURL streams the document out of a JSON body, and returns the rest of the JSON.
// encoding/json would hold the whole string in memory, for every request in the queue.
func extractDataURL(body io.Reader, save func(io.Reader) error) (rest []byte, mediaType string, found bool, err error) {
	in := bufio.NewReader(body)
	var previous []byte // the last string, which is the key if a colon follows it
	for {
		between, err := in.ReadSlice('"')
		if rest = append(rest, between...); len(rest) > MaxOptionBytes {
			return nil, "", false, errTooLong
		}
		switch {
		case err == io.EOF: //nolint:errorlint // readers return it unwrapped
			return rest, mediaType, found, nil
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil:
			return nil, "", false, err
		}
		value := &stringReader{in: in}
		if string(bytes.Join(bytes.Fields(between), nil)) == `:"` && slices.Contains(urlKeys, string(previous)) {
			if found {
				return nil, "", false, RequestError("the request has two documents; send one at a time")
			}
			if mediaType, err = readDataURL(value, save); err != nil {
				return nil, "", false, err
			}
			rest, previous, found = append(rest, '"'), nil, true
			continue
		}
		value.keepEscapes = true
		if previous, err = io.ReadAll(io.LimitReader(value, MaxOptionBytes)); err != nil {
			return nil, "", false, err
		}
		rest = append(append(rest, previous...), '"')
	}
}

const errTooLong RequestError = "the request's other fields are too long; send the document in document.document_url"

func readDataURL(value io.Reader, save func(io.Reader) error) (mediaType string, err error) {
	url := bufio.NewReader(value)
	start, err := url.ReadSlice(',')
	if err != nil && err != io.EOF && !errors.Is(err, bufio.ErrBufferFull) { //nolint:errorlint // readers return it unwrapped
		return "", err
	}
	header, isData := strings.CutPrefix(strings.ToLower(string(start)), "data:")
	mediaType, isBase64 := strings.CutSuffix(header, ";base64,")
	if !isData || !isBase64 {
		return "", errNoDataURL
	}
	err = save(base64.NewDecoder(base64.StdEncoding, url))
	if _, corrupt := errors.AsType[base64.CorruptInputError](err); corrupt || errors.Is(err, io.ErrUnexpectedEOF) {
		return "", RequestError("the data URL is not valid base64, or is cut short; encode the file again")
	}
	return mediaType, err
}

// stringReader reads the content of a JSON string, and consumes its closing quote.
type stringReader struct {
	in          *bufio.Reader
	keepEscapes bool
	pending     []byte
	ended       bool
}

func (s *stringReader) Read(buffer []byte) (int, error) {
	if len(s.pending) == 0 && !s.ended {
		if err := s.fill(); err == io.EOF { //nolint:errorlint // readers return it unwrapped
			return 0, io.ErrUnexpectedEOF
		} else if err != nil {
			return 0, err
		}
	}
	if s.ended {
		return 0, io.EOF
	}
	n := copy(buffer, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

// fill reads a run of plain characters, one escape sequence or the closing quote.
func (s *stringReader) fill() error {
	if _, err := s.in.Peek(1); err != nil {
		return err
	}
	window, _ := s.in.Peek(s.in.Buffered())
	size := bytes.IndexAny(window, `"\`)
	switch {
	case size < 0:
		s.pending = window
	case size > 0:
		s.pending = window[:size]
	case window[0] == '"':
		s.ended = true
		_, err := s.in.Discard(1)
		return err
	default:
		return s.readEscape()
	}
	_, err := s.in.Discard(len(s.pending))
	return err
}

// readEscape is needed in base64 too: some encoders escape / and +.
func (s *stringReader) readEscape() error {
	escape, err := s.in.Peek(len(`\n`))
	if err == nil && escape[1] == 'u' {
		escape, err = s.in.Peek(len(`\u002B`))
	}
	if err != nil {
		return err
	}
	s.pending = escape
	var decoded string
	if !s.keepEscapes && json.Unmarshal([]byte(`"`+string(escape)+`"`), &decoded) == nil {
		s.pending = []byte(decoded)
	}
	_, err = s.in.Discard(len(escape))
	return err
}
