package readings

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/cmd/internal/sheet"
)

// maxKeys bounds the table that JSON objects with ever new keys would make.
const maxKeys = 100

// notFinite finds the bare NaN and Infinity that Python writes, and JSON lacks.
var notFinite = regexp.MustCompile(`(": *)(NaN|-?Infinity)( *[,}\n])`)

// parseJSON lays out JSON lines, or one array of objects, as a table with a
// column for each key, so that both formats are read by the same rules.
func parseJSON(text string) (*sheet.Sheet, error) {
	text = notFinite.ReplaceAllString(text, `$1"$2"$3`)
	table := &sheet.Sheet{Separator: ','}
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
		if err := addObject(table, object, line); err != nil {
			return nil, err
		}
	}
	if strings.Trim(text[objects.InputOffset():], "] \t\n") != "" {
		return nil, fmt.Errorf("line %d: expected one JSON object on each line, and nothing else", line)
	}
	for i, row := range table.Rows {
		table.Rows[i].Cells = append(table.Rows[i].Cells, make([]string, len(table.Header)-len(row.Cells))...)
	}
	return table, nil
}

func addObject(table *sheet.Sheet, object map[string]json.RawMessage, line int) error {
	row := sheet.Row{Line: line, Cells: make([]string, len(table.Header))}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		column := slices.Index(table.Header, key)
		if column < 0 {
			if column = len(table.Header); column == maxKeys {
				return fmt.Errorf("line %d: the objects have over %d different keys", line, maxKeys)
			}
			table.Header, row.Cells = append(table.Header, key), append(row.Cells, "")
		}
		cell := string(object[key])
		_ = json.Unmarshal(object[key], &cell) // anything but a string stays as it is written
		row.Cells[column] = strings.TrimSpace(cell)
	}
	if len(object) > 0 {
		table.Rows = append(table.Rows, row)
	}
	return nil
}
