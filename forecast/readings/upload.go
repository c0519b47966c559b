package readings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// uploadFields are the names under which consoles send each metric, the best first.
var uploadFields = []struct {
	metric    rule.Metric
	unit, own units.Unit
	names     []string
}{
	{rule.Temperature, units.Fahrenheit, units.Celsius, []string{"tempf"}},
	{rule.DewPoint, units.Fahrenheit, units.Celsius, []string{"dewptf"}},
	{rule.SoilTemperature, units.Fahrenheit, units.Celsius, []string{"soiltempf"}},
	{rule.Humidity, units.Percent, units.Percent, []string{"humidity"}},
	{rule.WindSpeed, units.MPH, units.KMH, []string{"windspdmph_avg2m", "windspeedmph"}},
	{rule.WindGust, units.MPH, units.KMH, []string{"windgustmph", "windgustmph_10m"}},
	{rule.WindDirection, units.Degrees, units.Degrees, []string{"winddir_avg2m", "winddir"}},
	{rule.SolarRadiation, units.WattsPerM2, units.WattsPerM2, []string{"solarradiation"}},
	{rule.UVIndex, units.None, units.None, []string{"uv"}},
	{rule.Pressure, units.InchesOfMercury, units.Hectopascals, []string{"baromrelin", "baromin"}},
}

// gaugeFields are the names of a gauge's counts, in inches, the best first.
// Ambient Weather's hourlyrainin is a rate, and is never read.
var gaugeFields = []struct {
	name   string
	counts Count
}{
	{"totalrainin", Total}, {"yearlyrainin", YearTotal}, {"monthlyrainin", MonthTotal},
	{"weeklyrainin", WeekTotal}, {"dailyrainin", DayTotal},
	{"yrain_piezo", YearTotal}, {"mrain_piezo", MonthTotal}, {"wrain_piezo", WeekTotal}, {"drain_piezo", DayTotal},
	{"eventrainin", EventTotal}, {"erain_piezo", EventTotal}, {"rainin", LastHour}, {"hourlyrainin", LastHour}, {"hrain_piezo", LastHour},
}

// maxGaugeInches is over a lifetime of the wettest place's rain.
const maxGaugeInches = 50_000

// Upload is what a console sent.
type Upload struct {
	Reading

	// OutOfRange has the fields, as name=value, that no instrument could read. They
	// are left out of the reading, since one sensor's fault says nothing of the others.
	OutOfRange []string
}

// ParseUpload reads the fields of an upload in Weather Underground's, Ecowitt's
// or Ambient Weather's protocol. posted tells whether they came as a form, as
// Ecowitt's do. An upload that states no time was made now.
func ParseUpload(fields url.Values, posted bool, now time.Time) (Upload, error) {
	p := uploadParser{fields: map[string]string{}}
	for name := range fields {
		p.fields[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(fields.Get(name))
	}
	if !posted || strings.HasPrefix(p.fields["stationtype"], "AMBWeather") {
		delete(p.fields, "hourlyrainin")
	}
	p.readTime(now)
	p.readValues()
	p.readGauge()
	if p.err == nil && p.Values.Metrics() == 0 && p.Gauge.Counts == 0 {
		p.err = errors.New("it holds no outdoor value that an instrument could read, such as tempf, windspeedmph or dailyrainin")
	}
	return p.Upload, p.err
}

type uploadParser struct {
	Upload
	fields map[string]string
	err    error // the first
}

func (p *uploadParser) readTime(now time.Time) {
	text := p.fields["dateutc"]
	p.Values.Start = now.UTC().Truncate(time.Second)
	if text == "" || strings.EqualFold(text, "now") {
		return
	}
	at, err := time.Parse("2006-1-2 15:4:5", strings.NewReplacer("+", " ", "T", " ", "Z", "").Replace(text))
	p.Values.Start = at
	if err != nil {
		p.err = fmt.Errorf("dateutc is %.40q; it must be a time in UTC such as 2027-03-01 09:10:00, or now", text)
	}
}

func (p *uploadParser) readValues() {
	for _, f := range uploadFields {
		for _, name := range f.names {
			v, ok := p.number(name)
			if !ok {
				continue
			}
			p.Values.Set(f.metric, units.Convert(v, f.unit, f.own))
			if p.Values.Metrics().Has(f.metric) {
				break
			}
			p.OutOfRange = append(p.OutOfRange, fmt.Sprintf("%s=%v", name, v))
		}
	}
}

func (p *uploadParser) readGauge() {
	for _, f := range gaugeFields {
		switch inches, ok := p.number(f.name); {
		case !ok:
		case inches < 0 || inches > maxGaugeInches:
			p.OutOfRange = append(p.OutOfRange, fmt.Sprintf("%s=%v", f.name, inches))
		default:
			p.Gauge = Gauge{f.counts, units.Convert(inches, units.Inches, units.MM)}
			return
		}
	}
}

// number returns a field's value, or false if it is missing or is no number.
func (p *uploadParser) number(name string) (float64, bool) {
	text := p.fields[name]
	if slices.Contains([]string{"", "none", "null", "n/a"}, strings.ToLower(strings.Trim(text, "-."))) {
		return 0, false
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		p.err = cmp.Or(p.err, fmt.Errorf("%s is %.40q; it must be a number such as 12.5", name, text))
		return 0, false
	}
	return v, v > -999 // consoles write -999 or -9999 for a sensor that they lack
}
