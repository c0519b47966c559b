package readingscsv

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// statistic tells what a logger made of a period's samples.
type statistic int

const (
	sampled statistic = iota
	mean
	summed
	lowest
	highest
)

// subject is the thing that a column of values is about.
type subject struct {
	metric  rule.Metric
	extreme statistic      // lowest or highest, for an extreme of temperature
	counts  readings.Count // for rain that is not the row's own
}

// meaning is what a heading says.
type meaning struct {
	subject
	unit     units.Unit // None if the heading states none
	rank     int        // of the columns about one subject, those of the lowest rank are read
	isOwnSum bool       // the heading says that an amount is the row's own
}

var (
	serialNumbers = regexp.MustCompile(`(?i)\((LGR|SEN) S/N.*|<br>`)
	signs         = strings.NewReplacer("%", "pct", "&", "and", "º", "°")
)

// squeeze leaves only a heading's letters and digits, in lower case, so that
// "Wind speed (km/h)" and wind_speed_kmh are the same.
func squeeze(heading string) string {
	heading = norm.NFKC.String(signs.Replace(serialNumbers.ReplaceAllString(heading, ""))) // which spells ℃ as °C
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// vocabulary is the tables of makers.go, arranged for looking up.
type vocabulary struct {
	names   map[string]meaning
	units   map[string]units.Unit
	heading *regexp.Regexp // its groups are a statistic, the name, a statistic, the unit and a statistic
}

var words = sync.OnceValue(func() vocabulary {
	v := vocabulary{names: map[string]meaning{}, units: map[string]units.Unit{}}
	for m := range rule.AllMetrics.All() {
		if info := m.Info(); !info.Computed && info.Kind != rule.Category {
			v.names[squeeze(strings.TrimSuffix(info.Name, ownUnit(m).Suffix()))] = meaning{subject: subject{metric: m}}
		}
	}
	for about, names := range makersNames {
		for i, name := range names {
			v.names[name] = meaning{subject: about, rank: i + 1}
		}
	}
	for u := units.KMH; u <= units.MicrogramsPerM3; u++ {
		for _, name := range append([]string{u.Suffix()[1:]}, unitNames[u]...) {
			v.units[name] = units.WithSuffix(u.Suffix())
		}
	}
	const outdoor = `(?:outdoor|outside|out)?`
	stat := anyOf(statistics) + "?"
	v.heading = regexp.MustCompile("^" + outdoor + stat + outdoor + anyOf(v.names) + outdoor + stat + anyOf(v.units) + "?" + stat + "$")
	return v
})

// anyOf returns a group that matches any of a map's keys, and prefers the longest.
func anyOf[V any](m map[string]V) string {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	return "(" + strings.Join(slices.SortedFunc(maps.Keys(m), longestFirst), "|") + ")"
}

// ownUnit returns the unit that a metric's values are kept in.
func ownUnit(m rule.Metric) units.Unit {
	name := m.String()
	return units.WithSuffix(name[max(0, strings.LastIndex(name, "_")):])
}

// fits reports whether a metric can be stated in a unit.
func fits(m rule.Metric, u units.Unit) bool { return !math.IsNaN(units.Convert(1, u, ownUnit(m))) }

// meaningOf reads a heading such as "High Wind Speed - km/h" or AirTC_Avg.
func meaningOf(heading string) (meaning, bool) {
	parts := words().heading.FindStringSubmatch(squeeze(sensorName.ReplaceAllString(heading, "$1$2")))
	// Under any name but the metric's own, a pressure is as likely the station's as the sea level's.
	if parts == nil || parts[2] == "pressure" && !strings.HasPrefix(heading, "pressure_") {
		return meaning{}, false
	}
	m := words().names[parts[2]]
	m.unit = words().units[parts[4]]
	if heading == "rainin" { // in the upload protocols, and in files that keep their names
		m.counts = readings.LastHour
	}
	if m.metric == rule.Pressure && m.unit == units.Inches {
		m.unit = units.InchesOfMercury
	}
	// A column in degrees is finer than one of compass points, and a mean steadier than a sample.
	const lesser = 100
	if m.unit == units.None {
		m.rank += lesser
	}
	switch stat := statistics[cmp.Or(parts[1], parts[3], parts[5])]; {
	case stat == sampled, stat == highest && m.metric == rule.WindGust:
	case stat == mean && m.metric == rule.WindSpeed:
		m.rank -= lesser
	case stat == mean && m.metric != rule.Precip:
		m.rank += lesser / 2
	case stat == summed && m.metric.Info().Kind == rule.Amount:
		m.isOwnSum = true
	case stat == highest && m.metric == rule.WindSpeed:
		m.metric, m.rank = rule.WindGust, m.rank+lesser/2
	case stat >= lowest && m.metric == rule.Temperature:
		m.extreme = stat
	default:
		return meaning{}, false
	}
	return m, m.unit == units.None || fits(m.metric, m.unit)
}

// zoneInHeading finds an offset, or an abbreviation in brackets, such as (CST), which could be one of several.
var zoneInHeading = regexp.MustCompile(`(?i:GMT|UTC) ?(?:([-+−]) ?(\d\d?):?(\d\d)?)?|\([A-Z]{2,3}T(?:/[A-Z]+)?\)`)

// timeOf reads the heading of a column of times. It returns its rank among
// [timeNames] or -1, and its zone if it states an offset, as "Time, GMT-05:00" does.
func timeOf(heading string) (rank int, zone *time.Location) {
	if m := zoneInHeading.FindStringSubmatch(heading); m != nil {
		hours, _ := strconv.Atoi(m[2]) // a part that is left out is 0
		minutes, _ := strconv.Atoi(m[3])
		seconds := hours*3600 + minutes*60
		if m[1] != "+" {
			seconds = -seconds
		}
		if name := strings.ToUpper(m[0]); strings.Contains(name, "GMT") || strings.Contains(name, "UTC") {
			zone = time.FixedZone("", seconds)
		}
		heading = strings.Replace(heading, m[0], "", 1)
	}
	return slices.Index(timeNames, squeeze(heading)), zone
}
