package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// stringOrNotFinite finds the bare NaN and Infinity that Python writes and JSON
// lacks. It takes each string whole, so that it finds none inside one.
var stringOrNotFinite = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|NaN|-?Infinity`)

// readJSON lays out JSON lines, or one array of objects, with a column for each key.
func readJSON(text string, layout Layout) (*Table, error) {
	if strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
		text = stringOrNotFinite.ReplaceAllStringFunc(text, func(token string) string {
			if token[0] == '"' {
				return token
			}
			return `"` + token + `"`
		})
	}
	t := &Table{}
	objects := json.NewDecoder(strings.NewReader(text))
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		_, _ = objects.Token() // the bracket is there
	}
	line, counted := 1, 0
	for objects.More() {
		begin := len(text) - len(strings.TrimLeft(text[objects.InputOffset():], ", \t\n"))
		line, counted = line+strings.Count(text[counted:begin], "\n"), begin
		var object map[string]json.RawMessage
		if err := objects.Decode(&object); err != nil {
			if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
				err = errors.New("found another kind of value")
			}
			return nil, fmt.Errorf("line %d: expected a JSON object: %w", line, err)
		}
		if err := t.addObject(object, line, layout); err != nil {
			return nil, err
		}
	}
	if strings.Trim(text[objects.InputOffset():], "] \t\n") != "" {
		return nil, fmt.Errorf("line %d: expected one JSON object on each line, and nothing else", line)
	}
	if layout.Score(t.Header) == 0 {
		return nil, ErrNoHeader
	}
	for i, row := range t.Rows {
		t.Rows[i].Cells = append(t.Rows[i].Cells, make([]string, len(t.Header)-len(row.Cells))...)
	}
	return t, nil
}

func (t *Table) addObject(object map[string]json.RawMessage, line int, layout Layout) error {
	if len(object) == 0 {
		return nil
	}
	row := Row{Line: line, Cells: make([]string, len(t.Header))}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		column := slices.Index(t.Header, key)
		if column < 0 {
			if column = len(t.Header); column == maxColumns {
				return fmt.Errorf("line %d: the objects have over %d different keys", line, maxColumns)
			}
			t.Header, row.Cells = append(t.Header, key), append(row.Cells, "")
		}
		cell := string(object[key])
		_ = json.Unmarshal(object[key], &cell) // anything but a string stays as it is written
		row.Cells[column] = strings.TrimSpace(cell)
	}
	return t.add(row, layout)
}
