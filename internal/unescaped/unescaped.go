// Package unescaped writes JSON without the escapes that encoding/json adds for
// HTML. They would make "<" in a rule hard to read, and change the bytes of a
// value that must come back as it was given.
package unescaped

import (
	"bytes"
	"encoding/json"
)

// JSON is otherwise like [json.Marshal].
func JSON(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}
