package wakecsv

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/table"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

// column is a column of the file, and the option that it sets.
type column struct {
	wake.Option
	heading string
	at      int
}

// placeParts are the columns that name a site in words.
var placeParts = []string{"place", "region", "country"}

func (c column) isPlace() bool { return slices.Contains(placeParts, c.Name) }

// holdsSites reports whether a column of places has coordinates in place of names.
func (c column) holdsSites(t *table.Table) bool {
	_, err := forecast.ParsePlace(t.Rows[0].Cells[c.at])
	return err == nil
}

// aliases are the headings that people use, apart from the options' names and flags.
var aliases = map[string]string{
	"lon": "longitude", "long": "longitude", "name": "label", "site": "label",
	"town": "place", "city": "place", "village": "place", "location": "place", "placename": "place", "coordinates": "place",
	"state": "region", "province": "region",
}

// statusColumns are those that an export has before a wake's fields. Reading
// passes over them.
var statusColumns = []string{"wake_id", "status", "window_start", "window_end", "delivery"}

// wordsOf returns the words of a heading or a name, in lower case and without accents.
func wordsOf(text string) []string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	return strings.FieldsFunc(bare, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func squeeze(text string) string { return strings.Join(wordsOf(text), "") }

// ending matches the number of one of several columns, as in "Rule 2", and the unit of a coordinate.
var ending = regexp.MustCompile(`^(lat(?:itude)?)(?:decimal|degrees|deg|dd|dms|wgs84|n)*$|` +
	`^(lng|lon|long|longitude)(?:decimal|degrees|deg|dd|dms|wgs84|e)*$|^(\D+)\d+$`)

var byHeading = sync.OnceValue(func() map[string]wake.Option {
	options := map[string]wake.Option{}
	for _, name := range placeParts {
		options[name] = wake.Option{Name: name}
	}
	for _, o := range wake.Options() {
		options[squeeze(o.Name)], options[squeeze(o.Flag)] = o, o
	}
	for alias, name := range aliases {
		options[alias] = options[name]
	}
	return options
})

func optionNamed(heading string) (wake.Option, bool) {
	o, ok := byHeading()[ending.ReplaceAllString(squeeze(heading), "$1$2$3")]
	return o, ok && !strings.HasPrefix(heading, "#")
}

// score counts the fields that a row names, if one of them can tell the site.
func score(cells []string) (fields int) {
	hasSite := false
	for _, cell := range cells {
		if o, ok := optionNamed(cell); ok {
			fields++
			hasSite = hasSite || o.Name == "label" || o.Name == "place"
			if o.Field() == "location" { // outweighs a title's "Site" or "Name"
				fields, hasSite = fields+1, true
			}
		}
	}
	if !hasSite {
		return 0
	}
	return fields
}

// columnsOf returns the columns that are read, and the headings of those that
// have nothing to do with a wake.
func columnsOf(t *table.Table) (columns []column, unread []string, err error) {
	var unknown []column
	for i, heading := range t.Header {
		o, known := optionNamed(heading)
		c := column{o, heading, i}
		first := slices.IndexFunc(columns, func(c column) bool { return c.Name == o.Name })
		switch {
		case strings.HasPrefix(heading, "#") || slices.Contains(statusColumns, strings.Join(wordsOf(heading), "_")):
		case heading == "":
			if row := slices.IndexFunc(t.Rows, func(r table.Row) bool { return r.Cells[i] != "" }); row >= 0 {
				return nil, nil, faultf("column %d has no heading, and row %d has a value in it", i+1, t.Rows[row].Line)
			}
		case !known:
			unknown = append(unknown, c)
		case first < 0 || o.Kind == wake.ListOption || c.isPlace():
			columns = append(columns, c)
		case o.Name == "label" && squeeze(heading) != "label": // such as Site, and then Name
			unread = append(unread, heading)
		case o.Name == "label" && squeeze(columns[first].heading) != "label":
			unread, columns[first] = append(unread, columns[first].heading), c
		default:
			return nil, nil, faultf("columns %q and %q both give %s; keep one", columns[first].heading, heading, o.Name)
		}
	}
	for _, c := range unknown {
		if err := checkUnread(t, c, columns); err != nil {
			return nil, nil, err
		}
		unread = append(unread, c.heading)
	}
	return columns, unread, nil
}

var (
	weatherWord = regexp.MustCompile(`\b(max|min)?(wind|gust|rain|precip|temp|humid|snow|frost|visib|cloud|wave|thunder|dew)` +
		`(s|speed|fall|erature|itation|ity|ility|point|storm)?(max|min)?\b|\buv\b`)
	thingWord = regexp.MustCompile(`\b(farm|park|turbine|gauge|sensor|zone|class|name|id|code)\b`)

	// siteWord finds a heading that describes a site, or tells it from others.
	siteWord = regexp.MustCompile(`(code|id|number|phone|zip)\b|` +
		`\b(no|nr|num|ref|index|elev\w*|alt|altitude|height|hohe|level|floors?|depth|` +
		`area|size|acres|hectares|ha|slope|aspect|distance|length|width|capacity|population|year|age|plot|block|lot|unit|district|` +
		`order|priority|cost|price|budget|crew|easting|northing|x|y|z)\b`)

	// timesAlone matches a heading that has only words for when the work is.
	timesAlone = regexp.MustCompile(
		`^((deadline|until|duration|start|end|date|time|hours?|days?|weekdays?|window|from|within|notice|lead) ?)+$`)

	// limitCell matches a figure that a limit on the weather could be, with any sign and unit.
	limitCell = regexp.MustCompile(`^[<>=≤≥ ]*[-−]?(0|[1-9]\d{0,2})([.,]\d+)? ?[^\d\s]{0,6}$`)
)

// checkUnread refuses a column that may have been meant to be read. Leaving it out
// would store other wakes than were asked for.
func checkUnread(t *table.Table, c column, read []column) error {
	var all, lacking []string
	for _, o := range wake.Options() {
		all = append(all, o.Name)
		if o.Kind == wake.ListOption || !slices.ContainsFunc(read, func(c column) bool { return c.Name == o.Name }) {
			lacking = append(lacking, o.Name)
		}
	}
	words := wordsOf(c.heading)
	phrase, name := strings.Join(words, " "), strings.Join(words, "_")
	var hint string
	switch near := textutil.Nearest(name, lacking); {
	case weatherWord.MatchString(phrase) && !thingWord.MatchString(phrase):
		hint = "a limit on the weather goes in the column rules, as in wind_gust_kmh < 30"
	case siteWord.MatchString(phrase):
		return nil
	case near != "" && textutil.Resembles(name, near):
		hint = "did you mean " + near + "?"
	case timesAlone.MatchString(phrase), slices.ContainsFunc(lacking, func(field string) bool { return isPartOf(words, field) }):
		hint = "the columns are " + strings.Join(all, ", ")
	case holdsLimits(t, c.at):
		hint = "are its numbers limits on the weather? Those go in the column rules, as in wind_gust_kmh < 30"
	default:
		return nil
	}
	return faultf("column %.60q is no field of a wake (begin its heading with # to leave it out); %s", c.heading, hint)
}

// isPartOf reports whether a heading begins with a field's name, or its first word,
// as "Confidence %" and "Expires" do.
func isPartOf(words []string, field string) bool {
	first, _, _ := strings.Cut(field, "_")
	return len(words) > 0 && words[0] == first && !slices.Contains([]string{"location", "station", "source", "for", "not", "lead"}, first)
}

// holdsLimits reports whether a column's cells are all small figures, and not the rows' numbers.
func holdsLimits(t *table.Table, column int) bool {
	filled, counts := false, len(t.Rows) > 1
	for i, row := range t.Rows {
		cell := row.Cells[column]
		if cell != "" && cell != "-" && !limitCell.MatchString(cell) {
			return false
		}
		filled, counts = filled || limitCell.MatchString(cell), counts && cell == strconv.Itoa(i+1)
	}
	return filled && !counts
}
