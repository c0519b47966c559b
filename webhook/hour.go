package webhook

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

const startKey = "start"

// MarshalJSON writes the hour as one flat object with sorted keys. A value
// that is NaN is unknown, and is left out.
func (h Hour) MarshalJSON() ([]byte, error) {
	names := append(make([]string, 0, 32), startKey)
	for name, v := range h.Values {
		if !math.IsNaN(v) {
			names = append(names, name)
		}
	}
	for name := range h.Categories {
		names = append(names, name)
	}
	slices.Sort(names)

	out := append(make([]byte, 0, 32*len(names)), '{')
	for i, name := range names {
		if i > 0 {
			if name == names[i-1] {
				return nil, fmt.Errorf("an hour has two values named %q", name)
			}
			out = append(out, ',')
		}
		var err error
		if out, err = h.appendField(out, name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return append(out, '}'), nil
}

func (h Hour) appendField(out []byte, name string) ([]byte, error) {
	out, err := appendString(out, name)
	if err != nil {
		return nil, err
	}
	out = append(out, ':')
	if name == startKey {
		out, err = h.Start.UTC().AppendText(append(out, '"'))
		return append(out, '"'), err
	}
	if category, ok := h.Categories[name]; ok {
		return appendString(out, category)
	}
	return appendNumber(out, h.Values[name])
}

// appendString and appendNumber write ordinary values directly, since hours
// are most of an event, and leave the rest to encoding/json.
func appendString(out []byte, s string) ([]byte, error) {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			text, err := textutil.JSON(s)
			return append(out, text...), err
		}
	}
	return append(append(append(out, '"'), s...), '"'), nil
}

func appendNumber(out []byte, v float64) ([]byte, error) {
	if v == 0 {
		return append(out, '0'), nil // never "-0"
	}
	if size := math.Abs(v); size >= 1e-6 && size < 1e21 {
		return strconv.AppendFloat(out, v, 'f', -1, 64), nil
	}
	text, err := textutil.JSON(v)
	return append(out, text...), err
}

// UnmarshalJSON reads the flat form: numbers become Values and strings become
// Categories. It ignores anything else, so null is unknown and never zero.
func (h *Hour) UnmarshalJSON(data []byte) error {
	var fields map[string]any
	if err := json.Unmarshal(data, &fields); err != nil || fields == nil {
		return err
	}
	text, _ := fields[startKey].(string)
	start, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return fmt.Errorf("an hour needs a start in RFC 3339 form: %w", err)
	}
	delete(fields, startKey)

	*h = Hour{Start: start}
	for name, field := range fields {
		switch v := field.(type) {
		case float64:
			if h.Values == nil {
				h.Values = make(map[string]float64, len(fields))
			}
			h.Values[name] = v
		case string:
			if h.Categories == nil {
				h.Categories = make(map[string]string)
			}
			h.Categories[name] = v
		}
	}
	return nil
}
