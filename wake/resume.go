package wake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

const (
	maxResumeBytes = 16 << 10
	maxResumeDepth = 32
)

// canonicalResume returns raw with sorted keys, no white space and its numbers
// as written, or nil for nothing and for null.
func canonicalResume(raw json.RawMessage) (json.RawMessage, error) {
	const roomForIndentation = 8
	tooLong := func(n int) error { return fmt.Errorf("is %d bytes long; the limit is %d (16 KiB)", n, maxResumeBytes) }
	switch {
	case len(bytes.TrimSpace(raw)) == 0:
		return nil, nil
	case len(raw) > maxResumeBytes*roomForIndentation:
		return nil, tooLong(len(raw))
	case tooDeep(raw):
		return nil, fmt.Errorf("is nested more than %d levels deep, which is the limit", maxResumeDepth)
	case !json.Valid(raw) || !utf8.Valid(raw):
		return nil, errors.New(`must be JSON, such as {"run":"a1"} or "a1" with its quotes`)
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	var value any // by contract, any JSON
	if err := dec.Decode(&value); err != nil || value == nil {
		return nil, err
	}
	out, err := textutil.JSON(value)
	if len(out) > maxResumeBytes {
		return nil, tooLong(len(out))
	}
	return out, err
}

func tooDeep(raw []byte) bool {
	depth, inString := 0, false
	for i := 0; i < len(raw) && depth <= maxResumeDepth; i++ {
		switch c := raw[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == '[' || c == '{'):
			depth++
		case !inString && (c == ']' || c == '}'):
			depth--
		}
	}
	return depth > maxResumeDepth
}
