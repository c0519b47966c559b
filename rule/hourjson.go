package rule

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

const startKey = "start"

// MarshalJSON writes one flat object with sorted keys: "start" in UTC, and each
// known value under its metric's name.
func (h Hour) MarshalJSON() ([]byte, error) {
	members := map[string]json.RawMessage{startKey: strconv.AppendQuote(nil, h.Start.UTC().Format(time.RFC3339))}
	for name, v := range h.Custom() {
		members[name] = []byte(formatNumber(v))
	}
	for m := range h.known.All() {
		v, _ := h.Value(m)
		members[m.String()] = []byte(formatNumber(v))
		if name, ok := h.Category(m); ok {
			members[m.String()] = strconv.AppendQuote(nil, name)
		}
	}
	return json.Marshal(members)
}

// UnmarshalJSON reads what MarshalJSON writes, and converts a value that is
// named in another unit, such as "wind_gust_mph". Null is missing, and unknown
// keys are ignored, those of a source's own metrics among them.
// Like any [json.Unmarshaler], it expects valid JSON.
//
// It splits the object itself because an archive holds hundreds of thousands
// of hours, and decoding each into a map takes several times as long.
func (h *Hour) UnmarshalJSON(data []byte) error {
	data = bytes.TrimSpace(data)
	if string(data) == "null" {
		return nil
	}
	rest, ok := bytes.CutPrefix(data, []byte("{"))
	if !ok {
		return errors.New("an hour must be a JSON object")
	}
	var read Hour
	for len(rest) > 0 {
		var key, value []byte
		key, rest = cutJSON(rest)
		value, rest = cutJSON(rest)
		if len(key) == 0 || string(value) == "null" {
			continue
		}
		if err := read.setJSON(unquote(key), value); err != nil {
			return err
		}
	}
	if read.Start.IsZero() {
		return errors.New(`an hour needs a "start"`)
	}
	*h = read
	return nil
}

func (h *Hour) setJSON(key, value []byte) error {
	if string(key) == startKey {
		start, ok := textutil.ParseInstant(string(unquote(value)))
		if !ok {
			return fmt.Errorf("start must be an RFC 3339 time, not %.40s", value)
		}
		h.Start = start
		return nil
	}
	g, ok := metricUnits[string(key)]
	if !ok {
		return nil
	}
	switch m := g.metric.id; {
	case m >= sourceCount:
	case metrics[m].kind != Category:
		v, err := strconv.ParseFloat(string(value), 64)
		if err != nil {
			return fmt.Errorf("%s must be a number or null, not %.40s", g, value)
		}
		if g.unit != metrics[m].unit {
			v = g.toBase(v)
		}
		h.Set(m, v)
	case bytes.HasPrefix(value, []byte(`"`)):
		h.SetCategory(m, strings.TrimSpace(string(unquote(value))))
	default:
		return fmt.Errorf("%s must be a name or null, not %.40s", m, value)
	}
	return nil
}

// cutJSON cuts around the first colon, comma or closing brace that is outside
// all strings and nested values.
func cutJSON(data []byte) (token, rest []byte) {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch c := data[i]; c {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']', ':', ',':
			if depth == 0 {
				return bytes.TrimSpace(data[:i]), data[i+1:]
			}
			if c == '}' || c == ']' {
				depth--
			}
		}
	}
	return nil, nil
}

// unquote returns the text of a JSON string, and nil for any other token.
func unquote(token []byte) []byte {
	if len(token) >= 2 && token[0] == '"' && bytes.IndexByte(token, '\\') < 0 {
		return token[1 : len(token)-1]
	}
	var text string
	if json.Unmarshal(token, &text) != nil {
		return nil
	}
	return []byte(text)
}
