package observe

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
)

const (
	// maxCandidates is how many of the nearest stations may stand for a site.
	maxCandidates = 3

	// silentAfter is how long a station must have reported nothing to be passed over.
	silentAfter        = 2 * day
	uploadsSilentAfter = 3 * time.Hour
)

// Subject is the part of a wake that chooses its station.
type Subject struct {
	Owner string
	Name  string // as the wake has it: empty for the nearest airport, or "none"
	Site  forecast.Site
}

// follows reports whether any station could ever stand for the subject.
func (t *Tracker) follows(s Subject) bool {
	return s.Name != forecast.NoStation && (s.Name != "" || t.observer != nil)
}

// candidate is a station that may stand for a subject.
type candidate struct {
	key     stationKey
	name    string
	airport bool
	record  stationRecord

	distanceKM *float64 // nil if the station's place is unknown
	near       bool     // it stands for every site around it, and not only for this one
}

func (c *candidate) tooFar() bool {
	return c.distanceKM != nil && *c.distanceKM > forecast.FarStationKM
}

// String returns the station as a sentence names it.
func (c *candidate) String() string {
	if c.distanceKM == nil {
		return c.name
	}
	return fmt.Sprintf("%s (%.0f km away)", c.name, *c.distanceKM)
}

// areaRecord is the airports that have been reporting in an area.
type areaRecord struct {
	Searched time.Time            `json:"searched,omitzero"`
	Stations []forecast.Station   `json:"stations,omitempty"`
	Seen     map[string]time.Time `json:"seen,omitempty"` // by id: the last search that found it
}

func areaKey(site forecast.Site) string { return "area/" + site.Area().String() }

// candidates returns the stations that may stand for a subject, the best first.
// A wake that names a station has that one only. It makes no upstream call.
func (t *Tracker) candidates(ctx context.Context, s Subject, elevation *float64, fresh bool) ([]candidate, error) {
	if s.Name != "" {
		c, err := t.named(ctx, s, elevation, fresh)
		return []candidate{c}, err
	}
	area, err := loadRecent[areaRecord](ctx, t, areaKey(s.Site), fresh)
	if err != nil {
		return nil, err
	}
	var reporting, silent []candidate
	near := forecast.NearStations(area.Stations, s.Site, elevation)
	for _, airport := range near[:min(len(near), maxCandidates)] {
		c := candidate{
			key: airportKey(airport.ID), name: airport.ID, airport: true, near: true, distanceKM: new(s.Site.DistanceKM(*airport.Site)),
		}
		if c.record, err = loadRecent[stationRecord](ctx, t, string(c.key), fresh); err != nil {
			return nil, err
		}
		if r := c.record; r.Updated.After(area.Seen[airport.ID]) && r.Updated.Sub(r.LastHour) > silentAfter {
			silent = append(silent, c)
		} else {
			reporting = append(reporting, c)
		}
	}
	return append(reporting, silent...), nil
}

// named returns the owner's instrument of a name or, if the owner has sent no
// hours under that name and it can be an ICAO id, the airport.
func (t *Tracker) named(ctx context.Context, s Subject, elevation *float64, fresh bool) (c candidate, err error) {
	c = candidate{key: ownKey(s.Owner, s.Name), name: s.Name, near: true}
	c.record, err = loadRecent[stationRecord](ctx, t, string(c.key), fresh)
	id, isAirport := forecast.AirportID(s.Name)
	if err != nil || !isAirport || c.record.Writes > 0 {
		return c, err
	}
	c = candidate{key: airportKey(id), name: id, airport: true}
	c.record, err = loadRecent[stationRecord](ctx, t, string(c.key), fresh)
	if at := c.record.Station.Site; at != nil {
		c.distanceKM, c.near = new(s.Site.DistanceKM(*at)), c.record.Station.IsNear(s.Site, elevation)
	}
	return c, err
}

func elevationKey(site forecast.Site) string { return "elevation/" + site.Cell().String() }

// Measured is what a station measured for a wake.
type Measured struct {
	Station    string // empty if the wake has none
	DistanceKM *float64
	Hours      []forecast.Observation
	doubts     []doubt
	Why        string // why there are no hours, if there are none
}

// Measured returns the hours that start in [from, until), from the best station
// that has any. It makes no upstream call.
func (t *Tracker) Measured(ctx context.Context, s Subject, from, until time.Time) (m Measured, err error) {
	if !t.follows(s) {
		return m, nil
	}
	elevation, err := load[*float64](ctx, t, elevationKey(s.Site))
	if err != nil {
		return m, err
	}
	candidates, err := t.candidates(ctx, s, elevation, true)
	if err != nil {
		return m, err
	}
	m.Why = fmt.Sprintf("no station is known to report within %d km", forecast.NearStationKM)
	for i, c := range candidates {
		found := Measured{Station: c.name, DistanceKM: c.distanceKM, doubts: c.record.Doubts, Why: t.whyNoHours(&c)}
		if !c.tooFar() {
			if found.Hours, err = t.loadHours(ctx, c.key, from, until); err != nil {
				return m, err
			}
		}
		if len(found.Hours) > 0 {
			found.Why = ""
			return found, nil
		}
		if i == 0 {
			m = found
		}
	}
	return m, nil
}

func (t *Tracker) whyNoHours(c *candidate) string {
	if problem := t.problem(c); problem != "" {
		return problem
	}
	return c.name + " has not reported these hours"
}

// problem tells why a station gives no hours at present, or returns "".
func (t *Tracker) problem(c *candidate) string {
	switch r := &c.record; {
	case c.tooFar():
		return fmt.Sprintf("%s is over the limit of %d km", c, forecast.FarStationKM)
	case !c.airport && r.Writes == 0:
		return "no hours have been sent for " + c.name
	case c.airport && t.observer == nil:
		return "observations are off, so " + c.name + " is not asked"
	case r.Failure != "":
		return c.name + " could not be read"
	case !c.airport && r.OpenHour.After(r.LastHour) && t.now().Sub(r.OpenHour) > uploadsSilentAfter:
		return c.name + " has uploaded nothing since " + r.OpenHour.Format("2006-01-02 15:04 UTC")
	case !c.airport && r.OpenHour.After(r.LastHour):
	case !c.airport && t.now().Sub(r.LastHour) > silentAfter:
		return c.name + " has sent nothing for the hours since " + r.LastHour.Format(time.DateOnly)
	case r.Writes > 0 && r.LastHour.IsZero():
		return c.name + " has reported nothing"
	case r.Writes > 0 && r.Updated.Sub(r.LastHour) > silentAfter:
		return c.name + " has reported nothing since " + r.LastHour.Format(time.DateOnly)
	}
	return ""
}
