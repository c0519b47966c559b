package wakecsv

import (
	"encoding/csv"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
)

// exported are the fields that a stored wake has: its deadline is a time, and
// its site a pair of coordinates.
var exported = slices.DeleteFunc(wake.Options(), func(o wake.Option) bool {
	return o.Name == "within_hours" || o.Name == "location_id" || o.Name == "recipe"
})

// Write writes wakes as a CSV that [Read] accepts.
func Write(w io.Writer, wakes iter.Seq2[wake.Wake, error]) error {
	out := csv.NewWriter(w)
	header := slices.Clone(statusColumns)
	for _, o := range exported {
		header = append(header, o.Name)
	}
	_ = out.Write(header) // Error reports a failure of any write
	for k, err := range wakes {
		if err != nil {
			return err
		}
		if out.Write(cellsOf(k)) != nil {
			break
		}
	}
	out.Flush()
	return out.Error()
}

func cellsOf(k wake.Wake) []string {
	asked := k.Request()
	cells := []string{k.ID, string(k.Status), "", "", string(k.Delivery.Status)}
	if k.Window != nil {
		cells[2], cells[3] = k.Window.Start.Format(time.RFC3339), k.Window.End.Format(time.RFC3339)
	}
	for _, o := range exported {
		cell := strings.Join(o.Values(&asked), "; ")
		if o.Kind != wake.NumberOption {
			cell = guarded(cell)
		}
		cells = append(cells, cell)
	}
	return cells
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

// WriteWindows writes the windows that a search found, one to a row, in their sites'
// local time. A site with no window gets a row that tells why.
func WriteWindows(w io.Writer, found wake.Windows) error {
	rows := [][]string{{"label", "start", "end", "clear_until", "timezone", "confidence",
		"least_margin_rule", "least_margin", "note", "attribution"}}
	number := func(v *float64) string {
		if v == nil {
			return ""
		}
		return strconv.FormatFloat(math.Round(*v*1000)/1000, 'f', -1, 64)
	}
	for _, item := range found.Items {
		zone := found.Sites[item.Site].Timezone
		location, err := forecast.LoadZone(zone)
		if err != nil {
			return err
		}
		local := func(t time.Time) string { return t.In(location).Format("2006-01-02 15:04") } // as spreadsheets read a time
		note := ""
		if len(item.Unchecked) > 0 {
			note = "Passed only for want of data: " + strings.Join(item.Unchecked, "; ")
		}
		rows = append(rows, []string{
			guarded(item.Label), local(item.Start), local(item.End), local(item.ClearUntil), zone,
			number(item.Confidence), item.LeastMarginRule, number(item.LeastMargin), note, guarded(found.Attribution),
		})
	}
	for _, site := range found.Sites {
		note := strings.TrimSpace("No window in sight. " + site.Closest)
		if site.Error != "" {
			note = "No forecast: " + site.Error
		}
		if site.Windows == 0 {
			rows = append(rows, []string{guarded(site.Label), "", "", "", site.Timezone, "", "", "", note, guarded(found.Attribution)})
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
