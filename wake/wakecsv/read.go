// Package wakecsv reads wakes from a spreadsheet, a row for each site, and writes
// them to one. The columns are [wake.Options].
//
// [Read] takes CSV or a workbook. [Sheet.FindPlaces] looks up the rows that name a
// place in words, and [Sheet.Register] checks every row before it stores any.
package wakecsv

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/table"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

const maxRows = 10_000

// Sheet is the wakes that a file asks for.
type Sheet struct {
	Rows []Row

	// Notes are sentences for whoever made the file, such as which columns were not read.
	Notes []string

	columns []column
}

// Row is one wake of a sheet.
type Row struct {
	Line    int // in the file, from 1
	Request wake.Request

	// Place is the site in words, if the row has no coordinates. Where
	// [Sheet.FindPlaces] cannot tell which place is meant, it lists those that may
	// be in Matches. Ask, and set Request.Location.ID to the ID of the one chosen.
	Place   string
	Matches []lookup.Place

	cells []string
	fault error // in a cell; it is reported with those of the other rows
}

// HasSite reports whether the row's site is settled.
func (r *Row) HasSite() bool { return r.Request.Location != forecast.Location{} }

// Read reads a sheet of up to 10,000 rows. A row's empty cells take their values
// from defaults, whose tags every row gets. An error is an [*Error].
func Read(r io.Reader, defaults wake.Request) (*Sheet, error) {
	t, err := table.Read(r, table.Layout{Score: score, MaxRows: maxRows})
	switch {
	case errors.Is(err, table.ErrNoHeader):
		return nil, faultf("%v: one row must name the columns, with latitude and longitude, location_id or place among them", err)
	case err != nil:
		return nil, faultf("%v", err)
	case len(t.Rows) == 0:
		return nil, faultf("it has no rows below its header")
	}
	s := &Sheet{}
	var unread []string
	if s.columns, unread, err = columnsOf(t); err != nil {
		return nil, err
	}
	defaults.Location = forecast.Location{}
	for _, cells := range t.Rows {
		row := s.readRow(t, cells)
		row.Request.Tags = slices.Concat(defaults.Tags, row.Request.Tags)
		row.Request = defaults.With(row.Request)
		s.Rows = append(s.Rows, row)
	}
	for _, c := range s.columns {
		if c.isPlace() && !slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Place != "" }) && !c.holdsSites(t) {
			unread = append(unread, c.heading)
		}
	}
	if len(unread) > 0 {
		headings := textutil.Line(strings.Join(unread, ", "), 500)
		s.Notes = append(s.Notes, "These columns are no fields of a wake, and were not read: "+headings)
	}
	if s.has("station") && !s.has("label") {
		s.Notes = append(s.Notes, "The column station names the airport or instrument that measures each site. "+
			"If it only names the sites, head it label.")
	}
	return s, nil
}

func (s *Sheet) has(name string) bool {
	return slices.ContainsFunc(s.columns, func(c column) bool { return c.Name == name })
}

func (s *Sheet) readRow(t *table.Table, cells table.Row) Row {
	row := Row{Line: cells.Line, cells: cells.Cells}
	words := map[string]string{}
	for _, c := range s.columns {
		switch cell := unguarded(cells.Cells[c.at]); {
		case cell == "":
		case c.isPlace():
			words[c.Name] = cmp.Or(words[c.Name], cell)
		default:
			if err := c.set(&row.Request, cell, t); err != nil && row.fault == nil {
				row.fault = &wake.FieldError{Field: c.heading, Err: err}
			}
		}
	}
	r := &row.Request
	if !s.has("place") && !s.has("latitude") && !s.has("longitude") && !s.has("location_id") {
		words["place"] = r.Label
	}
	if _, err := forecast.ParsePlace(words["place"]); err == nil && !row.HasSite() {
		r.Location.ID = words["place"]
	}
	if !row.HasSite() && row.fault == nil && words["place"] != "" {
		parts := []string{words["place"], words["region"], words["country"]}
		row.Place = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
		r.Label = cmp.Or(r.Label, words["place"])
	}
	// A keyed row must give the same wake each time that it is loaded.
	if id, isAirport := forecast.AirportID(r.Station); !s.has("label") && r.Key == "" && (!isAirport || id != r.Station) &&
		!strings.EqualFold(r.Station, forecast.NoStation) {
		r.Label = cmp.Or(r.Label, r.Station)
	}
	return row
}

// set reads a cell into a request. A list grows, as it may have several columns.
func (c column) set(r *wake.Request, cell string, t *table.Table) error {
	switch c.Kind {
	case wake.ListOption:
		for _, item := range split(c.Name, cell) {
			_ = c.Set(r, item) // a list takes any text
		}
		return nil
	case wake.NumberOption:
		figure, percent := strings.CutSuffix(cell, "%")
		v, err := t.Number(c.at, strings.TrimSpace(figure))
		if hemispheres, ok := hemispheres[c.Name]; ok && err != nil && sexagesimal.MatchString(cell) {
			v, err = parseDegrees(cell, hemispheres, err)
		}
		if err != nil {
			return err
		}
		figure = strconv.FormatFloat(v, 'f', -1, 64)
		if percent {
			figure += "%"
		}
		if err := c.Set(r, figure); err != nil {
			return fmt.Errorf("%.40q: %w", cell, err)
		}
		return nil
	}
	return c.Set(r, cell)
}

// split returns the items of a list, which semicolons or line breaks part.
func split(name, cell string) (items []string) {
	if name == "rules" {
		cell = html.UnescapeString(cell) // or &lt; would end a rule
	}
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == ';' || r == '\n' || (r == ',' && name != "rules") }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// hemispheres has each coordinate's letters, the positive one first.
var hemispheres = map[string]string{"latitude": "NS", "longitude": "EW"}

// sexagesimal's groups are a hemisphere, a sign, degrees, minutes, seconds and a hemisphere.
var sexagesimal = regexp.MustCompile(strings.NewReplacer("FIGURE", `(\d+(?:[.,]\d+)?)`, "MARK", `[\pZ°º˚:'’‘′´"”“″]`).Replace(
	`(?i)^([NSEW]?)\pZ*([-−+]?)FIGURE(?:MARK+FIGURE(?:MARK+FIGURE)?)?MARK*([NSEW]?)$`))

// parseDegrees reads a coordinate such as 41°23'24"N. For a plain figure it returns asNumber.
func parseDegrees(cell, hemispheres string, asNumber error) (degrees float64, _ error) {
	m := sexagesimal.FindStringSubmatch(cell)
	if m[2]+m[3] == cell {
		return 0, asNumber
	}
	for i, figure := range m[3:6] {
		v, _ := strconv.ParseFloat(strings.Replace(figure, ",", ".", 1), 64) // a part that is left out is 0
		if i > 0 && (v > 60 || figure != "" && strings.ContainsAny(m[2+i], ".,")) {
			return 0, fmt.Errorf(`%.40q is not degrees, minutes and seconds, such as 41°23'24"%c`, cell, hemispheres[0])
		}
		degrees += v / math.Pow(60, float64(i))
	}
	negative := m[2] != "" && m[2] != "+"
	switch letter := strings.ToUpper(m[1] + m[6]); {
	case letter == hemispheres[1:], letter == "" && negative:
		degrees = -degrees
	case letter != "" && (letter != hemispheres[:1] || negative):
		return 0, fmt.Errorf("%.40q must have a sign or one hemisphere, %c or %c", cell, hemispheres[0], hemispheres[1])
	}
	return math.Round(degrees*1e7) / 1e7, nil
}
