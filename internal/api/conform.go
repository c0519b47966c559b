package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

const (
	maxWhole  = math.MaxInt32 // the largest whole number accepted, which fits an int everywhere
	maxItems  = 50_000        // in any list
	echoLimit = 60            // how much of a refused value is shown back, in bytes
)

// conform returns raw in the plain encoding of the type that s declares, or
// says why it cannot be one. Clients wrap values in strings, so any wrapping
// that loses nothing is undone. A value of no declared type is not touched.
func conform(s *jsonschema.Schema, raw json.RawMessage, path string) (json.RawMessage, error) {
	switch s.Type {
	case "object":
		return conformObject(s, raw, path)
	case "array":
		return conformArray(s, raw, path)
	case "string":
		return conformString(s, raw, path)
	case "number", "integer":
		return conformNumber(s, raw, path)
	case "boolean":
		if word := strings.ToLower(unwrap(raw)); word == "true" || word == "false" {
			return json.RawMessage(word), nil
		}
		return nil, mismatch(path, raw, "true or false")
	default:
		return raw, nil
	}
}

func conformObject(s *jsonschema.Schema, raw json.RawMessage, path string) (json.RawMessage, error) {
	var given map[string]json.RawMessage
	if json.Unmarshal([]byte(unwrap(raw)), &given) != nil || given == nil {
		want := "an object with the fields " + strings.Join(s.PropertyOrder, ", ")
		if s.Description != "" {
			want += ". " + strings.TrimSuffix(s.Description, ".")
		}
		return nil, mismatch(cmp.Or(path, "arguments"), raw, want)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if s.Properties[name] == nil {
			return nil, unknownField(s, path, name)
		}
	}
	clean := make(map[string]json.RawMessage, len(s.Properties))
	for _, name := range s.PropertyOrder {
		property, value := s.Properties[name], given[name]
		var err error
		switch {
		case !absent(property, value):
			if clean[name], err = conform(property, value, join(path, name)); err != nil {
				return nil, err
			}
		case property.Default != nil:
			clean[name] = property.Default
		case slices.Contains(s.Required, name):
			return nil, Invalid(join(path, name), "is required. %s", property.Description)
		}
	}
	return textutil.JSON(clean)
}

// absent reports whether value stands for no value: nothing, null, or a blank or
// wrapped null where free text is not expected. Models fill unused arguments so.
func absent(s *jsonschema.Schema, value json.RawMessage) bool {
	if len(value) == 0 || isNull(value) {
		return true
	}
	takesText := s.Enum == nil && (s.Type == "" || s.Type == "string")
	return !takesText && (unwrap(value) == "" || unwrap(value) == "null")
}

func unknownField(s *jsonschema.Schema, path, name string) error {
	field := join(path, textutil.Clip(name, echoLimit))
	if len(s.Properties) == 0 {
		return Invalid(field, "is not a field; this call takes none")
	}
	for _, parent := range s.PropertyOrder {
		if s.Properties[parent].Properties[name] != nil {
			return Invalid(field, "belongs inside %s", join(path, parent))
		}
	}
	return Invalid(field, "is not a field;%s the fields are %s", guess(name, s.PropertyOrder), strings.Join(s.PropertyOrder, ", "))
}

func conformArray(s *jsonschema.Schema, raw json.RawMessage, path string) (json.RawMessage, error) {
	var items []json.RawMessage
	if json.Unmarshal([]byte(unwrap(raw)), &items) != nil {
		return nil, mismatch(path, raw, "a list in square brackets, even of one item")
	}
	if len(items) > maxItems {
		return nil, Invalid(path, "has %d items; no list may have more than %d", len(items), maxItems)
	}
	for i, item := range items {
		var err error
		if items[i], err = conform(s.Items, item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return nil, err
		}
	}
	return textutil.JSON(items)
}

func conformString(s *jsonschema.Schema, raw json.RawMessage, path string) (json.RawMessage, error) {
	var text string
	switch raw[0] {
	case '{', '[', 'n':
		return nil, mismatch(path, raw, "a string")
	case '"':
		if err := json.Unmarshal(raw, &text); err != nil {
			return nil, Invalid(path, "%v", err)
		}
	default: // a client read a postcode or a label as a number or a boolean
		text = string(raw)
	}
	if s.Enum != nil {
		return choose(s.Enum, text, path)
	}
	if s.MinLength != nil {
		if n := utf8.RuneCountInString(strings.TrimSpace(text)); n < *s.MinLength || n > *s.MaxLength {
			return nil, Invalid(path, "must have %d to %d characters, not %d", *s.MinLength, *s.MaxLength, n)
		}
	}
	return textutil.JSON(text)
}

func choose(enum []any, text, path string) (json.RawMessage, error) {
	choices := make([]string, len(enum))
	for i, choice := range enum {
		choices[i] = fmt.Sprint(choice)
	}
	typed := Fold(text)
	for _, choice := range choices {
		if Fold(choice) == typed {
			return textutil.JSON(choice)
		}
	}
	return nil, Invalid(path, "%q is not a choice;%s the choices are %s", textutil.Clip(text, echoLimit),
		guess(text, choices), strings.Join(choices, ", "))
}

// Fold makes "Open Meteo" and "open-meteo" the same.
func Fold(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(strings.TrimSpace(name)), func(r rune) bool {
		return r == ' ' || r == '-' || r == '_'
	}), "_")
}

func conformNumber(s *jsonschema.Schema, raw json.RawMessage, path string) (json.RawMessage, error) {
	text := unwrap(raw)
	n, err := strconv.ParseFloat(text, 64)

	least, most, want := -math.MaxFloat64, math.MaxFloat64, "a number"
	if s.Type == "integer" {
		least, most, want = -maxWhole, maxWhole, "a whole number"
	}
	if s.Minimum != nil && s.Maximum != nil {
		least, most = *s.Minimum, *s.Maximum
		want += fmt.Sprintf(" from %s to %s", decimal(least), decimal(most))
	}
	switch {
	case strings.Contains(text, ",") && strings.Trim(text, "0123456789+-,") == "":
		return nil, mismatch(path, raw, want+", with a point and no comma")
	case err != nil,
		strings.Trim(text, "0123456789+-.eE") != "", // ParseFloat also reads NaN, Inf and hexadecimal
		n < least, n > most,
		s.Type == "integer" && n != math.Trunc(n):
		return nil, mismatch(path, raw, want)
	}
	return json.RawMessage(decimal(n)), nil
}

func decimal(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// unwrap returns what a JSON string holds, and any other JSON as it stands.
func unwrap(raw json.RawMessage) string {
	var text string
	if raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return strings.TrimSpace(text)
}

func isNull(raw json.RawMessage) bool { return string(raw) == "null" }

func mismatch(path string, raw json.RawMessage, want string) error {
	return Invalid(path, "got %s, but needs %s", textutil.Clip(string(raw), echoLimit), want)
}

// guess returns a clause that offers the name most like typed, or nothing if
// none is close.
func guess(typed string, names []string) string {
	nearest := textutil.Nearest(strings.ToLower(textutil.Clip(typed, echoLimit)), names)
	if nearest == "" {
		return ""
	}
	return " the nearest is " + nearest + ", and"
}
