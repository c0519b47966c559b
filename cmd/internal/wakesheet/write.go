package wakesheet

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/wake"
)

// exported are the fields that a stored wake has: its deadline is a time, and
// its site a pair of coordinates.
var exported = slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.name == "within_hours" || f.name == "location_id" || f.name == "recipe" })

// Write writes wakes as a CSV that [Read] accepts.
func Write(w io.Writer, wakes iter.Seq2[wake.Wake, error]) error {
	out := csv.NewWriter(w)
	header := slices.Clone(statusColumns)
	for _, f := range exported {
		header = append(header, f.name)
	}
	_ = out.Write(header) // Error reports a failure of any write
	for k, err := range wakes {
		var cells []string
		if err == nil {
			cells, err = cellsOf(k)
		}
		if err != nil {
			return err
		}
		if out.Write(cells) != nil {
			break
		}
	}
	out.Flush()
	return out.Error()
}

func cellsOf(k wake.Wake) ([]string, error) {
	asked := k.Request()
	cells := []string{k.ID, string(k.Status), "", "", string(k.Delivery.Status)}
	if k.Window != nil {
		cells[2], cells[3] = k.Window.Start.Format(time.RFC3339), k.Window.End.Format(time.RFC3339)
	}
	for _, f := range exported {
		cells = append(cells, cellOf(f.in(&asked)))
	}
	return cells, nil
}

func cellOf(v reflect.Value) string {
	if v.IsZero() {
		return ""
	}
	switch value := reflect.Indirect(v).Interface().(type) {
	case string:
		return guarded(value)
	case json.RawMessage:
		return guarded(string(value))
	case []string:
		return guarded(strings.Join(value, "; "))
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// startsFormula reports whether a spreadsheet might run the text as a formula,
// once any apostrophes before it are gone.
func startsFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, "' "), "=+-@\t\r\n") == 0
}

// guarded puts an apostrophe before text that a spreadsheet might run.
func guarded(text string) string {
	if startsFormula(text) {
		return "'" + text
	}
	return text
}

func unguarded(cell string) string {
	if startsFormula(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}
