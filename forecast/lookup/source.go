package lookup

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// The interfaces in this file are abilities that a [forecast.Source] may have
// beyond its hourly forecast. They share one contract:
//
//   - Every request goes through up. A failure is a [*forecast.Error], or the
//     error that up returned.
//   - A site that the service does not serve is an error of kind
//     [forecast.NoCoverage], never an empty result.
//   - Values are metric. One that is null, absent or a marker is unknown: a nil
//     pointer, an empty string, a zero time or a metric left unset. Zero is a value.
//   - Times are instants, in any location. A Zone is the site's IANA name, or
//     empty if the service does not tell it.
//   - Sites are rounded to four decimals. Results are cached and shared, so a
//     source does not touch one again.

// PlaceSource finds places by name.
type PlaceSource interface {
	// Places returns every match that the service offers, best first. The query
	// is trimmed, and may be qualified by a region or a country, as in "Salem,
	// Oregon" or "Salem Oregon": places that fit the qualifier then come first,
	// even if the service itself matches bare names only. countryCode is empty or
	// two upper-case letters. No match is an empty result, not an error. The
	// result may have an Attribution, to stand in for the source's own.
	Places(ctx context.Context, up *forecast.Upstream, query, countryCode string) (*Places, error)
}

// CurrentSource tells the weather now. For a source that does not, the current
// hour of its forecast stands in.
type CurrentSource interface {
	Current(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*Current, error)
}

// DailySource forecasts whole days. For a source that does not, days are worked
// out from its hours.
type DailySource interface {
	// Daily returns the given number of days (1 to [MaxDays]), starting with the
	// site's today, or as many as the service has.
	Daily(ctx context.Context, up *forecast.Upstream, site forecast.Site, days int) (*Daily, error)
}

// AlertSource knows the official warnings for a site.
type AlertSource interface {
	// Alerts returns all that are in force or announced, in any order, without
	// tests, exercises and cancellations. An empty list states that the service
	// covers the site and has none. Any doubt about that is an error.
	Alerts(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*Alerts, error)
}

// HistorySource knows past weather.
type HistorySource interface {
	// History returns the hours that start in [from, until), or those of them
	// that the service has; it may return more. Both are whole UTC hours, at most
	// 368 days apart, with from in 1940 or later and until not after now.
	History(ctx context.Context, up *forecast.Upstream, site forecast.Site, from, until time.Time) (*Hourly, error)
}

// AirQualitySource tells the air quality now.
type AirQualitySource interface {
	AirQuality(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*AirQuality, error)
}

// Origin says where an answer came from. A source sets Zone, and an Attribution
// if the answer needs another than its own.
type Origin struct {
	Zone        string // the IANA zone for showing the answer's times; empty if unknown
	Source      string
	Attribution string // the credit to show beside the data

	// AsOf is when the source was asked. A cached answer knows of nothing later.
	AsOf time.Time
}

// Location returns the Zone, or UTC if it is unknown.
func (o Origin) Location() *time.Location {
	if zone, err := forecast.LoadZone(o.Zone); err == nil {
		return zone
	}
	return time.UTC
}

// Place is a named point on Earth.
type Place struct {
	forecast.Place // its coordinates and zone

	Name        string
	Region      string // the first division below the country, such as a state
	Country     string
	CountryCode string // ISO 3166-1 alpha-2
	Population  int    // zero if unknown
}

// Current is the weather at one moment.
type Current struct {
	Origin

	Time    time.Time // when it was observed, or what the model's values are for
	Station string    // the observing station; empty for a model's values

	// Values holds the temperature, feels-like temperature, humidity, wind speed,
	// gust and direction, condition and whatever else is known at Time. Its Start
	// and its amounts (precipitation, snow) are not used: see Precip.
	Values rule.Hour

	// Precip is the water, in millimetres, that fell over PrecipPeriod, as the
	// service gives it: 0.5 over 15 minutes is not scaled to an hour.
	Precip       *float64
	PrecipPeriod time.Duration

	Summary string // the service's own words, such as "Light rain"

	Stale bool // set by the [Service] if Time is too long ago to stand for now
}

// Hourly is a run of hours, forecast or past. Each amount belongs to the hour
// that begins at its Start.
type Hourly struct {
	Origin
	Hours []rule.Hour // ascending; a source may leave gaps

	// The [Service] sets the rest, for a forecast.

	IssuedAt time.Time // zero if the source does not say
	Further  int       // how many more hours the source would give, at a further cost
}

// Daily is a run of days.
type Daily struct {
	Origin
	Days []Day // ascending, each date once

	Stale bool // set by the [Service] if the forecast was made over a day ago
}

// Day sums up one local date.
type Day struct {
	Date string // as in [time.DateOnly], at the site

	// Start and End bound what the figures cover. A source leaves them zero if
	// that is midnight to midnight, and the [Service] fills them in from the zone.
	Start, End time.Time
	Partial    bool // set by the [Service] if they bound less than the whole day

	// A figure is unknown if any part of the day is.

	High, Low         *float64 // °C
	Precip            *float64 // total water, mm
	PrecipProbability *float64 // the day's highest, %
	WindSpeed         *float64 // the day's highest, km/h
	WindGust          *float64 // the day's highest, km/h
	WindDirection     *float64 // where the wind mostly comes from, degrees
	UVIndex           *float64 // the day's highest

	// Sunrise and Sunset are zero if there is none, as in polar day and night,
	// whatever stand-in the service sends.
	Sunrise, Sunset time.Time

	Condition string // a name of [rule.Condition], such as "LIGHT_RAIN"
	Summary   string // the service's own words, if it has any
}

// Alerts is the warnings for a site that a service covers.
type Alerts struct {
	Origin
	Alerts []Alert

	Updated time.Time // when the list last changed; zero if the service does not say

	// Age is set by the [Service] only if Updated is long ago. The weather may have
	// been quiet since, or the list may be an old copy that lacks newer alerts.
	Age time.Duration
}

// Alert is an official warning.
type Alert struct {
	Event       string // such as "Winter Storm Warning"
	Headline    string
	Severity    Severity
	Area        string
	Description string
	Instruction string
	Sender      string // the issuing authority
	SenderURL   string

	Onset time.Time // when the weather begins, or else when the message took effect

	// Ends is when the weather ends. Only where the service does not say is it
	// the time at which the message expires. Zero is "until further notice".
	Ends time.Time
}

// AirQuality is the state of the air at one moment.
type AirQuality struct {
	Origin

	Time time.Time

	USAQI, EuropeanAQI *float64

	// Concentrations, in µg/m³.
	PM25, PM10, Ozone, NitrogenDioxide, SulphurDioxide, CarbonMonoxide *float64

	Stale bool // set by the [Service] if Time is too long ago to stand for now
}

// Severity ranks an [Alert]. Greater is worse.
type Severity int

// The severities of the Common Alerting Protocol.
const (
	SeverityUnknown Severity = iota
	SeverityMinor
	SeverityModerate
	SeveritySevere
	SeverityExtreme
)

var severityNames = []string{"unknown", "minor", "moderate", "severe", "extreme"}

// ParseSeverity reads a severity's name, in any letter case. Anything else is
// [SeverityUnknown].
func ParseSeverity(name string) Severity {
	return Severity(max(0, slices.Index(severityNames, strings.ToLower(strings.TrimSpace(name)))))
}

// String returns the severity's name, in lower case.
func (s Severity) String() string {
	if s < SeverityUnknown || s > SeverityExtreme {
		s = SeverityUnknown
	}
	return severityNames[s]
}
