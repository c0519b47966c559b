// Package wakesheet reads wakes from a spreadsheet's CSV, a row for each, and
// writes them to one. The columns are the JSON fields of [wake.Request], so a
// new field is a new column.
package wakesheet

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/cmd/internal/sheet"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// field is one of a request's fields, or one of its location's.
type field struct {
	name  string
	index []int
}

func (f field) in(r *wake.Request) reflect.Value {
	return reflect.ValueOf(r).Elem().FieldByIndex(f.index)
}

var fields = fieldsOf(reflect.TypeFor[wake.Request](), nil)

func fieldsOf(t reflect.Type, parent []int) (all []field) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch index := slices.Concat(parent, f.Index); {
		case f.Type.Kind() == reflect.Struct:
			all = append(all, fieldsOf(f.Type, index)...)
		case name != "" && name != "-":
			all = append(all, field{name, index})
		}
	}
	return all
}

// aliases are the flags' names for fields, and the headings that people use.
var aliases = map[string]string{
	"lat": "latitude", "lng": "longitude", "lon": "longitude", "long": "longitude",
	"rule": "rules", "tag": "tags", "key": "idempotency_key", "name": "label", "site": "label", "time_zone": "timezone",
}

// statusColumns are those that an export has before a wake's fields. Reading
// passes over them.
var statusColumns = []string{"wake_id", "status", "window_start", "window_end", "delivery"}

// numbered matches the ending of one of several columns for a list: "Rule 2".
var numbered = regexp.MustCompile(`_?\d+$`)

func fieldNamed(heading string) (field, bool) {
	name := numbered.ReplaceAllString(sheet.Name(heading), "")
	if ours, ok := aliases[name]; ok {
		name = ours
	}
	for _, f := range fields {
		if strings.ReplaceAll(f.name, "_", "") == strings.ReplaceAll(name, "_", "") {
			return f, true
		}
	}
	return field{}, false
}

// isHeader accepts a row that names a location's column. A title does not.
func isHeader(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		f, _ := fieldNamed(cell)
		return f.name == "latitude" || f.name == "longitude" || f.name == "location_id"
	})
}

// column is a column of the file, and the field that it sets.
type column struct {
	field
	heading string
	at      int
}

// aboutTheWake reports whether an unknown heading has a word from the name of a
// field or a metric, as "Max wind" has. Leaving such a column out could store
// wakes that were not meant.
func aboutTheWake(heading string, names []string) bool {
	words := strings.Split(sheet.Name(strings.Join(names, " ")+" "+rule.AllMetrics.String()+" deadline until duration start end rain temp"), "_")
	return textutil.Nearest(sheet.Name(heading), names) != "" ||
		slices.ContainsFunc(strings.Split(sheet.Name(heading), "_"), func(word string) bool { return len(word) > 2 && slices.Contains(words, word) })
}

// columnsOf returns the columns that set a field, and the headings of those that
// have nothing to do with a wake.
func columnsOf(s *sheet.Sheet) (columns []column, unread []string, err error) {
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	for i, heading := range s.Header {
		f, known := fieldNamed(heading)
		repeated := slices.IndexFunc(columns, func(c column) bool { return c.name == f.name })
		switch {
		case strings.HasPrefix(heading, "#") || slices.Contains(statusColumns, sheet.Name(heading)):
		case heading == "":
			if row := slices.IndexFunc(s.Rows, func(r sheet.Row) bool { return r.Cells[i] != "" }); row >= 0 {
				return nil, nil, fmt.Errorf("column %d has no heading, and row %d has a value in it", i+1, s.Rows[row].Line)
			}
		case !known && !aboutTheWake(heading, names):
			unread = append(unread, heading)
		case !known:
			hint := "the columns are " + strings.Join(names, ", ")
			if nearest := textutil.Nearest(sheet.Name(heading), names); nearest != "" && textutil.Resembles(sheet.Name(heading), nearest) {
				hint = "did you mean " + nearest + "?"
			}
			return nil, nil, fmt.Errorf("column %.60q is no field of a wake (begin its heading with # to leave it out); %s", heading, hint)
		case repeated >= 0 && f.in(new(wake.Request)).Type() != reflect.TypeFor[[]string]():
			return nil, nil, fmt.Errorf("columns %q and %q both give %s; keep one", columns[repeated].heading, heading, f.name)
		default:
			columns = append(columns, column{f, heading, i})
		}
	}
	return columns, unread, nil
}
